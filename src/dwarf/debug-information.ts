/** DWARF for a module that has debug metadata. It is made from the finished object, so it cannot change any code. */
import type { ObjectFile } from "../elf/object.js";
import type { Module } from "../ir/module.js";
import type { Target } from "../target/target.js";
import { writeAddressIndex } from "./address-index.js";
import { writeCallFrames } from "./call-frames.js";
import { CompileUnit, stretchesOf } from "./compile-unit.js";
import { compiledFrames } from "./compiled-frames.js";
import { writeUnits } from "./entries.js";
import { attachedNode, type DebugNode, numberedNode } from "./nodes.js";
import { DebugSections, type DescribedUnit, findPlacedCode } from "./placed-code.js";
import { noteVariables, type Originals, Variables } from "./variables.js";

export class DebugInformation {
  private readonly originals: Originals;

  private constructor(
    private readonly module: Module,
    private readonly unitNodes: readonly DebugNode[],
  ) {
    this.originals = noteVariables(module);
  }

  /** Call before any pass. Null if no input was compiled with `-g`. */
  static of(module: Module): DebugInformation | null {
    const unitNodes = [...module.metadata.values()]
      .flatMap((metadata) => metadata.named.get("llvm.dbg.cu")?.flatMap((at) => numberedNode(metadata, at) ?? []) ?? [])
      .filter((node) => node.text("emissionKind") !== "NoDebug");
    return unitNodes.length > 0 ? new DebugInformation(module, unitNodes) : null;
  }

  addTo(object: ObjectFile, units: readonly DescribedUnit[], target: Target): ObjectFile {
    const { module } = this;
    const sections = new DebugSections(object, target);
    const placedCode = findPlacedCode(object, units);
    const variables = new Variables(module, this.originals, object.symbols, (symbol) => sections.ofSymbol(symbol));
    const compileUnits = new Map<DebugNode | null | undefined, CompileUnit>();
    for (const node of this.unitNodes) {
      const unit = new CompileUnit(node, sections);
      variables.describe(node, unit.declarations);
      compileUnits.set(node, unit);
    }
    // Outlined code stands for a different line at each of its sites, so it gets none; the calls of it have theirs.
    for (const code of placedCode.filter(({ home }) => !home.isFragment)) {
      const subprogram = attachedNode(module.metadata, code.home.owner.origin)?.subprogram ?? null;
      const stretches = stretchesOf(code, module);
      const source = subprogram ?? stretches[0]?.locations.at(-1)?.subprogram;
      compileUnits.get(source?.get("unit"))?.addFunction(code, subprogram, stretches);
    }
    const { info, abbreviations, starts } = writeUnits(Array.from(compileUnits.values(), (unit) => unit.finish()));
    sections.append(".debug_info", info);
    sections.append(".debug_abbrev", abbreviations);
    // Without the index, gdb 13 warns at every null pointer if flash starts at 0.
    for (const [at, { ranges }] of [...compileUnits.values()].entries())
      sections.append(".debug_aranges", writeAddressIndex(starts[at], ranges));
    const frames = compiledFrames(units, placedCode, sections, target);
    sections.append(".debug_frame", writeCallFrames(frames, ".debug_frame", sections.distance));
    return sections.finish();
  }
}
