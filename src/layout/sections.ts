/** Which section each function and variable goes in. */
import { SectionFlag, SectionType } from "../elf/constants.js";
import type { Attributes } from "../ir/instruction.js";
import type { GlobalVariable, IrFunction } from "../ir/module.js";
import { impliedByName, type Program, type Section } from "./program.js";

const { alloc, write, execute, merge, strings, tls } = SectionFlag;

function textAttribute(attributes: Attributes, name: string): string | null {
  const value = attributes.get(name);
  return typeof value === "string" && value !== "" ? value : null;
}

/** The section that the source names, by an attribute or by `#pragma clang section`. */
export function namedSectionOfFunction(subject: IrFunction): string | null {
  return subject.section ?? textAttribute(subject.prototype.attributes, "implicit-section-name");
}

export interface DataKind {
  readonly stem: string;
  readonly namedSection: string | null;
  readonly flags: number;
  readonly isReserved: boolean;
}

export function dataKind(variable: GlobalVariable, isZero: boolean): DataKind {
  const { section, attributes } = variable;
  if (variable.threadLocal) {
    return { stem: isZero ? ".tbss" : ".tdata", namedSection: section, flags: alloc | write | tls, isReserved: false };
  }
  const stem = variable.isConstant ? "rodata" : isZero ? "bss" : "data";
  const byPragma = section === null ? textAttribute(attributes, `${stem}-section`) : null;
  const flags = variable.isConstant ? alloc : alloc | write;
  return {
    stem: `.${stem}`,
    namedSection: section ?? byPragma,
    flags,
    isReserved: stem === "bss" && byPragma !== null,
  };
}

export class SectionChooser {
  constructor(
    private readonly program: Program,
    /** Every function and variable gets its own section. */
    private readonly separates: boolean,
  ) {}

  ofFunction(subject: IrFunction): Section {
    return this.choose(subject, ".text", namedSectionOfFunction(subject), alloc | execute, false);
  }

  ofVariable(variable: GlobalVariable, kind: DataKind): Section {
    return this.choose(variable, kind.stem, kind.namedSection, kind.flags, kind.isReserved);
  }

  /** The linker merges equal strings of all objects here. */
  ofStrings(): Section {
    const section = this.program.section(".rodata.str1.1", { flags: alloc | merge | strings });
    section.entryBytes = 1;
    return section;
  }

  private choose(
    global: IrFunction | GlobalVariable,
    stem: string,
    namedSection: string | null,
    flags: number,
    isReserved: boolean,
  ): Section {
    const { comdat } = global;
    const name = namedSection ?? (comdat || this.separates ? `${stem}.${global.name}` : stem);
    const group = comdat && this.program.group(comdat.name, comdat.selection !== "nodeduplicate");
    const type = isReserved ? SectionType.nobits : impliedByName(name).type;
    const section = this.program.section(name, { type, group });
    section.flags |= flags;
    return section;
  }
}
