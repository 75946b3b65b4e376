/** The `.cfi_` directives, which become `.eh_frame` or `.debug_frame`. */
import {
  DATA_ALIGNMENT,
  dwarfRegister,
  type EncodedPointer,
  type Frame,
  frameRules,
  isPointerEncoding,
  writeCallFrames,
} from "../../dwarf/call-frames.js";
import { SectionFlag } from "../../elf/constants.js";
import type { Label, Provenance, Section } from "../../layout/program.js";
import { InputError } from "../../support/errors.js";
import type { Assembler } from "../assembler.js";
import { type Arguments, type Directive, type Directives, forEach, taking } from "./arguments.js";

type FrameSection = Parameters<typeof writeCallFrames>[1];
type Settings = { -readonly [Key in Exclude<keyof Frame, "start" | "end" | "steps">]?: Frame[Key] };

interface OpenFrame {
  readonly provenance: Provenance;
  readonly section: Section;
  readonly start: Label;
  readonly steps: Frame["steps"][number][];
  readonly settings: Settings;
  cfaOffsetBytes: number;
  readonly rememberedOffsets: number[];
}

const OMITTED = 0xff;

export class Frames {
  sections: readonly FrameSection[] = [".eh_frame"];
  private readonly closed: Frame[] = [];
  private current: OpenFrame | null = null;

  constructor(private readonly assembler: Assembler) {}

  get open(): OpenFrame {
    if (!this.current) throw new InputError("this needs a `.cfi_startproc` before it");
    if (this.current.section === this.assembler.output.part.section) return this.current;
    throw new InputError(`this must be in ${this.current.section.name}, like its \`.cfi_startproc\``);
  }

  start(isSimple: boolean): void {
    const { provenance, symbols, output } = this.assembler;
    if (this.current) throw new InputError("the last `.cfi_startproc` has no `.cfi_endproc`");
    const { section } = output.part;
    this.current = {
      provenance,
      section,
      start: symbols.here(),
      steps: [],
      settings: { isSimple },
      cfaOffsetBytes: 0,
      rememberedOffsets: [],
    };
  }

  add(rule: readonly number[]): void {
    this.open.steps.push({ label: this.assembler.symbols.here(), rule });
  }

  end(): void {
    const { start, steps, settings } = this.open;
    this.closed.push({ start, end: this.assembler.symbols.here(), steps, ...settings });
    this.current = null;
  }

  finish(): void {
    const { program, output, symbols, errors } = this.assembler;
    if (this.current) errors.push(new InputError("this has no `.cfi_endproc`", this.current.provenance.origin));
    for (const name of this.closed.length > 0 ? this.sections : []) {
      const section = program.section(name, { flags: name === ".eh_frame" ? SectionFlag.alloc : 0 });
      output.addAll(
        section,
        writeCallFrames(this.closed, name, (from, to) => symbols.distance(from, to)),
      );
    }
  }
}

function registerIn(given: Arguments, position: number): number {
  const register = given.registerAt(position);
  return register >= 0 ? dwarfRegister(register) : given.integer(position, 0, 0xffff);
}

const offsetIn = (given: Arguments, position: number): number => given.integer(position, -(2 ** 31), 2 ** 31 - 1);

function aligned(offsetBytes: number): number {
  if (offsetBytes % DATA_ALIGNMENT === 0) return offsetBytes;
  throw new InputError(`the offset ${offsetBytes} must be a multiple of ${-DATA_ALIGNMENT}`);
}

function movedCfa(frame: OpenFrame, offsetBytes: number): number {
  frame.cfaOffsetBytes = offsetBytes < 0 ? aligned(offsetBytes) : offsetBytes;
  return offsetBytes;
}

function rule(most: number, make: (given: Arguments, frame: OpenFrame) => readonly number[]): Directive {
  return taking(most, ({ frames }, given) => frames.add(make(given, frames.open)));
}

function ruleForEach(make: (register: number) => readonly number[]): Directive {
  return forEach(({ frames }, given, position) => frames.add(make(registerIn(given, position))));
}

function pointerIn(given: Arguments): EncodedPointer | undefined {
  const encoding = given.integer(0, 0, 0xff);
  if (encoding === OMITTED) return undefined;
  return isPointerEncoding(encoding)
    ? { encoding, label: given.address(1) }
    : given.refuse(0, "the encoding of a 4-byte pointer");
}

export const frameDirectives: Directives = {
  ".cfi_sections": taking(2, ({ frames }, given) => {
    const names = given.positions.map((position) => given.name(position));
    frames.sections = ([".eh_frame", ".debug_frame"] as const).filter((name) => names.includes(name));
    if (frames.sections.length < names.length) throw new InputError("the sections can be .eh_frame and .debug_frame");
  }),
  ".cfi_startproc": taking(1, ({ frames }, given) => {
    if (given.has(0) && given.name(0) !== "simple") given.refuse(0, "`simple`");
    frames.start(given.has(0));
  }),
  ".cfi_endproc": taking(0, ({ frames }) => frames.end()),
  ".cfi_def_cfa": rule(2, (given, frame) => frameRules.cfa(registerIn(given, 0), movedCfa(frame, offsetIn(given, 1)))),
  ".cfi_def_cfa_register": rule(1, (given) => frameRules.cfaRegister(registerIn(given, 0))),
  ".cfi_def_cfa_offset": rule(1, (given, frame) => frameRules.cfaOffset(movedCfa(frame, offsetIn(given, 0)))),
  ".cfi_adjust_cfa_offset": rule(1, (given, frame) =>
    frameRules.cfaOffset(movedCfa(frame, frame.cfaOffsetBytes + offsetIn(given, 0))),
  ),
  ".cfi_offset": rule(2, (given) => frameRules.savedAt(registerIn(given, 0), aligned(offsetIn(given, 1)))),
  ".cfi_rel_offset": rule(2, (given, frame) =>
    frameRules.savedAt(registerIn(given, 0), aligned(offsetIn(given, 1) - frame.cfaOffsetBytes)),
  ),
  ".cfi_val_offset": rule(2, (given) => frameRules.valueAt(registerIn(given, 0), aligned(offsetIn(given, 1)))),
  ".cfi_register": rule(2, (given) => frameRules.savedIn(registerIn(given, 0), registerIn(given, 1))),
  ".cfi_restore": ruleForEach(frameRules.restored),
  ".cfi_undefined": ruleForEach(frameRules.lost),
  ".cfi_same_value": ruleForEach(frameRules.unchanged),
  ".cfi_remember_state": rule(0, (_, frame) => {
    frame.rememberedOffsets.push(frame.cfaOffsetBytes);
    return frameRules.rememberState();
  }),
  ".cfi_restore_state": rule(0, (_, frame) => {
    const offsetBytes = frame.rememberedOffsets.pop();
    if (offsetBytes === undefined) throw new InputError("`.cfi_restore_state` has no `.cfi_remember_state`");
    frame.cfaOffsetBytes = offsetBytes;
    return frameRules.restoreState();
  }),
  ".cfi_escape": rule(Number.POSITIVE_INFINITY, (given) =>
    given.positions.map((position) => given.integer(position, -128, 255) & 0xff),
  ),
  ".cfi_return_column": taking(1, ({ frames }, given) => {
    const register = registerIn(given, 0);
    frames.open.settings.returnRegister = register <= 0xff ? register : given.refuse(0, "a core register");
  }),
  ".cfi_signal_frame": taking(0, ({ frames }) => {
    frames.open.settings.isSignalFrame = true;
  }),
  ".cfi_personality .cfi_lsda": taking(2, ({ frames }, given, name) => {
    frames.open.settings[name === ".cfi_lsda" ? "languageData" : "personality"] = pointerIn(given);
  }),
};
