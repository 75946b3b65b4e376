/** The whole pipeline, in memory: from IR and assembly to one object. */
import { assemble } from "../asm/assemble.js";
import { expandAssembly } from "../asm/inline.js";
import { DebugInformation } from "../dwarf/debug-information.js";
import { SectionFlag, SectionType } from "../elf/constants.js";
import type { ObjectFile } from "../elf/object.js";
import { joinObjects, type NamedObject } from "../image/symbols.js";
import { checkExports } from "../ir/internalize.js";
import type { Module } from "../ir/module.js";
import { buildProgram } from "../layout/build.js";
import { LabelTable } from "../layout/labels.js";
import { layOut } from "../layout/lay-out.js";
import type { Target } from "../target/target.js";
import { generateCode } from "./back-end.js";
import { openModule, optimizeModule } from "./optimize.js";
import type { CompileOptions, Input, TextInput } from "./options.js";
import type { PassAccount, PassRunner } from "./pass-runner.js";
import { withFileSymbols } from "./source-files.js";

export interface Compilation {
  /** After the IR passes. */
  readonly module: Module;
  readonly target: Target;
  readonly units: ReturnType<typeof generateCode>;
  /** All the inputs. */
  readonly object: ObjectFile;
  readonly accounts: ReadonlyMap<string, PassAccount>;
}

export function isIr(input: Input): input is TextInput {
  return (input.language ?? "ir") === "ir";
}

/** Code, constants and the first values of variables. */
export function flashBytes({ sections }: ObjectFile): number {
  return sections
    .filter(
      ({ flags, type }) => flags & SectionFlag.alloc && type !== SectionType.nobits && type !== SectionType.armExidx,
    )
    .reduce((sum, { sizeBytes }) => sum + sizeBytes, 0);
}

function nativeObject(input: Input, context: PassRunner): NamedObject {
  if (input.language === "object") return input;
  const work = (): ObjectFile => layOut(assemble(input.text, input.name, context.target));
  return { name: input.name, object: context.ledger.step("assemble", null, work) };
}

/** What the outside and the other inputs may name, or undefined if everything keeps its linkage. */
function exportsOf(
  module: Module,
  natives: readonly NamedObject[],
  options: CompileOptions,
  more: readonly string[],
): string[] | undefined {
  if (!options.exports && more.length === 0) return undefined;
  const nativeNames = natives.flatMap(({ object }) =>
    object.symbols.filter(({ binding }) => binding !== "local").map(({ name }) => name),
  );
  checkExports(
    options.exports,
    (name) => module.globals.has(name) || nativeNames.includes(name) || module.assembly.includes(name),
  );
  return [...(options.exports ?? []), ...nativeNames, ...more].filter((name) => module.globals.has(name));
}

/** `entryPoints` gives further exports, which need not exist; with any, the inputs are the whole program. */
export function compileInputs(
  inputs: readonly Input[],
  options: CompileOptions,
  entryPoints: (module: Module) => readonly string[] = () => [],
): Compilation {
  return compileModule(openModule(inputs.filter(isIr), options), inputs, options, entryPoints);
}

/** The context holds the module that the IR among `inputs` was opened as. */
export function compileModule(
  context: PassRunner,
  inputs: readonly Input[],
  options: CompileOptions,
  entryPoints: (module: Module) => readonly string[] = () => [],
): Compilation {
  const { module, target, ledger, isEnabled, functionSections } = context;
  const natives = inputs.filter((input) => !isIr(input)).map((input) => nativeObject(input, context));
  const debug = DebugInformation.of(module);
  optimizeModule(context, exportsOf(module, natives, options, entryPoints(module)));

  const labels = new LabelTable();
  const units = ledger.step("generate", null, () => generateCode(context, labels));
  const settings = { isEnabled, functionSections, expandAssembly, effort: context.effort };
  const program = ledger.step("lay-out", null, () => buildProgram(module, target, labels, units, settings));
  const plain = ledger.step("lay-out", null, () => layOut(program));
  const own = debug ? ledger.step("debug-information", null, () => debug.addTo(plain, units, target)) : plain;
  const object = joinObjects([
    { name: "the compiled module", object: withFileSymbols(own, inputs.filter(isIr)) },
    ...natives,
  ]);
  return { module, target, units, object, accounts: ledger.accounts };
}
