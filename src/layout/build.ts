/** Makes a program of a module and its compiled units: symbols, sections, data, and the order of functions. */
import { compiledAttributes } from "../elf/attributes.js";
import { RelocationType, SectionFlag } from "../elf/constants.js";
import type { Constant } from "../ir/constants.js";
import type { GlobalValue, IrFunction, Module } from "../ir/module.js";
import { entriesOf, forEachGlobalIn, isDefinition, usedGlobals } from "../ir/references.js";
import type { Effort } from "../opt/pass.js";
import { fail } from "../support/errors.js";
import { addTo } from "../support/lists.js";
import type { Target } from "../target/target.js";
import { placeData } from "./data.js";
import { Expressions } from "./initializers.js";
import type { ModuleLabels } from "./labels.js";
import { orderUnits } from "./order.js";
import {
  type AssemblyExpander,
  type CodeItem,
  type CodeUnit,
  type Label,
  type Lever,
  type PlacedUnit,
  Program,
  type Section,
  type SourceItem,
} from "./program.js";
import { References } from "./references.js";
import { namedSectionOfFunction, SectionChooser } from "./sections.js";

/** A unit lives in its owner's section. The owner's own unit has the owner's label. */
export interface OwnedUnit {
  readonly unit: CodeUnit;
  readonly owner: IrFunction;
}

export interface BuildOptions {
  isEnabled(lever: Lever): boolean;
  /** Also gives each variable its own section. */
  readonly functionSections: boolean;
  /** "normal" by default. */
  readonly effort?: Effort;
  readonly expandAssembly: AssemblyExpander;
}

type AssemblyItem = Extract<CodeItem, { kind: "assembly" }>;

const DEFAULT_PRIORITY = 65535;

function isDefinedHere(global: GlobalValue): boolean {
  return isDefinition(global) && global.linkage !== "available_externally";
}

function describeSymbol(label: Label, global: GlobalValue, isDefined: boolean): void {
  const { linkage } = global;
  const isWeak = linkage !== "common" && (global.isReplaceable || linkage === "weak_odr" || linkage === "linkonce_odr");
  // A declaration stays local, so that it reaches the object only if used and assembly text may define it.
  label.binding = isWeak ? "weak" : isDefined && !global.isLocal ? "global" : "local";
  label.visibility = global.visibility;
  const isFunction = global.kind === "function" || (global.kind === "alias" && global.valueType.kind === "function");
  if (global.threadLocal) label.type = "tls";
  // An alias of anything else takes its type from what it names.
  else if (isDefined && (isFunction || global.kind === "variable")) label.type = isFunction ? "function" : "object";
}

function elementsOf(module: Module, name: string): readonly Constant[] {
  const list = module.globals.get(name);
  return list?.kind === "variable" ? entriesOf(list) : [];
}

function globalIn(constant: Constant | undefined): GlobalValue[] {
  const globals: GlobalValue[] = [];
  if (constant) forEachGlobalIn(constant, (global) => globals.push(global));
  return globals;
}

class ProgramBuilder {
  readonly program: Program;
  private readonly sections: SectionChooser;
  private readonly references: References;
  private readonly retained: ReadonlySet<GlobalValue>;
  private readonly expansions = new Map<CodeItem, readonly SourceItem[]>();
  private readonly assemblies = new Map<CodeUnit, AssemblyItem[]>();
  /** Labels of functions that have an alias, whose address may matter even if the function's does not. */
  private readonly aliased = new Set<Label>();

  constructor(
    private readonly module: Module,
    target: Target,
    private readonly labels: ModuleLabels,
    private readonly options: BuildOptions,
  ) {
    this.program = new Program(target);
    this.program.sourceName = module.sourceName;
    for (const [tag, value] of compiledAttributes(target, module.flags)) this.program.attributes.set(tag, value);
    this.sections = new SectionChooser(this.program, options.functionSections);
    this.references = new References(options.functionSections ? null : this.program.section(".text"));
    this.retained = new Set(elementsOf(module, "llvm.used").flatMap(globalIn));
  }

  build(units: readonly OwnedUnit[]): void {
    const { program, module, labels, sections, references, retained, expansions } = this;
    const { isEnabled, effort = "normal" } = this.options;
    this.addSymbols(units);
    this.addAliases();
    if (module.assembly.trim() !== "") {
      references.addText(module.assembly);
      this.options.expandAssembly(module.assembly, program, program.section(".text"), null);
    }
    const code = this.placeUnits(units);
    this.addStructors("llvm.global_ctors", ".init_array");
    this.addStructors("llvm.global_dtors", ".fini_array");
    const pooled = placeData(module.variables(), { program, labels, sections, references, retained, isEnabled });
    for (const [section, placed] of code) {
      // A named section keeps its order, which a linker script or start-up code may rely on.
      const mayReorder = isEnabled("order-functions") && placed.every(({ owner }) => !namedSectionOfFunction(owner));
      const given = placed.map((unit) => this.describeUnit(unit));
      const ordered = mayReorder ? orderUnits(given, expansions, program.target, effort) : given;
      section.items.push({
        kind: "compiled",
        units: ordered,
        expansions,
        objects: pooled.get(section) ?? [],
        isEnabled,
      });
    }
  }

  private addSymbols(units: readonly OwnedUnit[]): void {
    const { program, module, labels } = this;
    for (const global of module.globals.values()) {
      if (global.name.startsWith("llvm.")) continue;
      const label = labels.ofGlobal(global);
      describeSymbol(label, global, isDefinedHere(global));
      program.symbols.set(label.name, label);
    }
    for (const { unit, owner } of units) {
      if (unit.label === labels.ofGlobal(owner)) describeSymbol(unit.label, owner, true);
      else if (unit.label.name !== "") unit.label.type = "function";
      if (unit.label.name !== "") program.symbols.set(unit.label.name, unit.label);
      for (const item of unit.items) {
        if (item.kind === "label" && item.label.name !== "") program.symbols.set(item.label.name, item.label);
        else if (item.kind === "assembly") addTo(this.assemblies, unit, item);
      }
    }
    for (const global of usedGlobals(module)) this.references.pin(labels.ofGlobal(global));
  }

  private addAliases(): void {
    for (const alias of this.module.globals.values()) {
      if (alias.kind !== "alias") continue;
      const expressions = new Expressions(alias, this.labels);
      const label = this.labels.ofGlobal(alias);
      this.program.equates.set(label, expressions.of(alias.aliasee));
      if (alias.valueType.kind !== "function") this.program.sizes.set(label, BigInt(alias.valueType.sizeBytes));
      for (const referred of expressions.references) {
        this.references.pin(referred);
        if (alias.unnamedAddress !== "global") this.aliased.add(referred);
      }
    }
  }

  private placeUnits(units: readonly OwnedUnit[]): Map<Section, OwnedUnit[]> {
    const code = new Map<Section, OwnedUnit[]>();
    for (const owned of units) {
      const { unit, owner } = owned;
      const section = this.sections.ofFunction(owner);
      if (this.retained.has(owner)) section.flags |= SectionFlag.retain;
      this.references.addUnit(unit, section, namedSectionOfFunction(owner) === null);
      for (const item of this.assemblies.get(unit) ?? []) this.expand(item, section);
      addTo(code, section, owned);
    }
    return code;
  }

  private expand(item: AssemblyItem, section: Section): void {
    const countBefore = section.items.length;
    this.options.expandAssembly(item.text, this.program, section, item.provenance);
    const added = section.items.splice(countBefore);
    this.expansions.set(
      item,
      added.map((part) => (part.kind === "compiled" ? fail("assembly text made compiled code") : part)),
    );
  }

  private describeUnit({ unit, owner }: OwnedUnit): PlacedUnit {
    const isOwn = unit.label === this.labels.ofGlobal(owner);
    const isAnonymous = owner.unnamedAddress === "global" || (owner.unnamedAddress === "local" && owner.isLocal);
    return {
      unit,
      alignBytes: isOwn ? owner.alignBytes : 2,
      hasSignificantAddress: isOwn && (!isAnonymous || this.aliased.has(unit.label)),
      isHot: owner.hasAttribute("hot"),
    };
  }

  /** Each entry is a priority, a function, and a global without which the entry is dropped. */
  private addStructors(listName: string, stem: string): void {
    for (const entry of elementsOf(this.module, listName)) {
      if (entry.kind !== "aggregate") continue;
      const [priority, callee, key] = entry.elements;
      const [companion] = globalIn(key);
      if (companion && !isDefinedHere(companion)) continue;
      const rank = priority.kind === "integer" ? priority.word : DEFAULT_PRIORITY;
      const name = rank === DEFAULT_PRIORITY ? stem : `${stem}.${String(rank).padStart(5, "0")}`;
      const group = companion?.comdat ? this.program.group(companion.comdat.name) : null;
      for (const global of globalIn(callee)) {
        const provenance = { origin: global.origin, madeBy: "data" };
        this.program.section(name, { group }).items.push(
          { kind: "align", alignBytes: 4, fillByte: 0, limitBytes: 4, provenance },
          {
            kind: "value",
            value: this.labels.ofGlobal(global),
            sizeBytes: 4,
            relocationType: RelocationType.TARGET1,
            provenance,
          },
        );
      }
    }
  }
}

export function buildProgram(
  module: Module,
  target: Target,
  labels: ModuleLabels,
  units: readonly OwnedUnit[],
  options: BuildOptions,
): Program {
  const builder = new ProgramBuilder(module, target, labels, options);
  builder.build(units);
  return builder.program;
}
