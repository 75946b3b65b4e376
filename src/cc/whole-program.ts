/** Compiles the parts that a plan joins to one object. */
import { availableParallelism } from "node:os";
import { type Compilation, compileModule, flashBytes } from "../driver/compile.js";
import { openModule } from "../driver/optimize.js";
import type { CompileOptions, TextInput } from "../driver/options.js";
import { sourceFilesOf, sourceOf } from "../driver/source-files.js";
import { programVariants, smallestOf } from "../driver/variants.js";
import type { ObjectFile, ObjectSymbol } from "../elf/object.js";
import { runTimeHelpers } from "../ir/internalize.js";
import type { IrFunction, Module } from "../ir/module.js";
import { forEachReference } from "../ir/references.js";
import { withAttribute } from "./compile-step.js";
import { type Frame, framesOf } from "./frames.js";
import { assemblyLabels, type Part, type Plan } from "./plan.js";
import type { Program } from "./reports.js";
import type { Survey } from "./survey.js";

/** Start-up code calls these before memory and the FPU are ready, so their prologues must stay where they are. */
function startUpCallees(parts: readonly Part[]): Set<string> {
  const names = new Set(["main"]);
  for (const { module } of parts) {
    for (const subject of module.functions().filter(({ name }) => /^(reset_?(handler|isr)|_start)$/i.test(name))) {
      forEachReference(
        subject,
        (global) => global.kind === "function" && global.isDeclaration && names.add(global.name),
      );
    }
  }
  return names;
}

/** The part's IR, with what the boundary of its file used to guarantee said outright. */
function guardedText({ ir, module, pinned, sourcePath }: Part, startUpNames: ReadonlySet<string>): TextInput {
  const lines = ir.split("\n");
  const mustStayWhole = (subject: IrFunction, at: number): boolean => {
    // Inlining would take code out of its section, give a fast function to a caller that is built for size, or
    // define a label twice.
    const isSpecial = subject.section !== null || (subject.hasAttribute("hot") && !subject.isLocal);
    return (
      isSpecial ||
      startUpNames.has(subject.name) ||
      assemblyLabels(lines.slice(at, lines.indexOf("}", at)).join("\n")).length > 0
    );
  };
  for (const subject of module.functions().filter((each) => !each.hasAttribute("alwaysinline"))) {
    const at = subject.origin.line - 1;
    if (mustStayWhole(subject, at)) lines[at] = withAttribute(lines[at], "noinline");
  }
  for (const { origin } of pinned)
    lines[origin.line - 1] = lines[origin.line - 1].replace(/ (internal|private) /, " hidden ");
  return { name: `${sourcePath} (as IR)`, text: lines.join("\n") };
}

export function guardedInputs({ joined }: Plan): TextInput[] {
  const startUpNames = startUpCallees(joined);
  return joined.map((part) => guardedText(part, startUpNames));
}

function adjustForLinker(module: Module, plan: Plan, { liveNames }: Survey): void {
  for (const name of plan.exports) {
    const global = module.globals.get(name);
    if (global?.linkage === "weak" && plan.settledNames.has(name)) global.linkage = "external";
    // Only dead code named it in the trial link. In a section of its own, the linker can drop it again.
    if (global?.kind === "function" && !global.isDeclaration && liveNames?.has(name) === false)
      global.section ??= `.text.${name}`;
  }
  // The entries of a table that is gathered in a section keep the order of their files.
  for (const { name, section } of plan.joined.flatMap(({ definitions }) => definitions)) {
    const global = section === null ? undefined : module.globals.get(name);
    if (global && module.globals.delete(name)) module.add(global);
  }
}

/** A name that only deleted code used must still fetch its archive member, which may have a constructor. */
export function withFormerReferences(object: ObjectFile, { joined }: Plan): ObjectFile {
  const known = new Set(
    [...object.symbols, ...joined.flatMap(({ definitions }) => definitions.filter(({ isLocal }) => !isLocal))].map(
      ({ name }) => name,
    ),
  );
  const former = new Map<string, ObjectSymbol>();
  for (const { member, module } of joined) {
    const isHelper = runTimeHelpers(module);
    for (const symbol of member.object?.symbols ?? []) {
      const isReference = symbol.section === "undefined" && symbol.binding === "global";
      if (isReference && !known.has(symbol.name) && !isHelper(symbol.name)) former.set(symbol.name, symbol);
    }
  }
  return { ...object, symbols: [...object.symbols, ...former.values()] };
}

export async function compileWholeProgram(plan: Plan, survey: Survey, options: CompileOptions): Promise<Program> {
  const inputs = guardedInputs(plan);
  const variants = await programVariants(inputs, plan.exports, options.effort ?? "normal", availableParallelism());
  const compile = (variant: readonly TextInput[]): Compilation => {
    const context = openModule(variant, options);
    adjustForLinker(context.module, plan, survey);
    return compileModule(context, variant, { ...options, exports: [] }, () => [...plan.exports]);
  };
  const best = smallestOf(variants, compile, ({ object }) => flashBytes(object));
  const frames = (): Frame[] => {
    const files = sourceFilesOf(plan.joined.map(({ ir, sourcePath }) => ({ name: sourcePath, text: ir })));
    return framesOf(best, (symbol) => sourceOf(files, symbol));
  };
  return { objects: [withFormerReferences(best.object, plan)], target: best.target, frames };
}
