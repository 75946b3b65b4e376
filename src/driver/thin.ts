/** Thin mode's steps on one module. Each is a pure function, so its result can be cached or made elsewhere. */
import type { Module } from "../ir/module.js";
import { mergeIdentical } from "../opt/merge-functions/identical.js";
import { MERGE_PASS, Merger } from "../opt/merge-functions/merger.js";
import { InputError } from "../support/errors.js";
import { applyPlan, takeImports } from "../thin/apply.js";
import { digestOf, sourceDigest } from "../thin/document.js";
import type { Plan, Source } from "../thin/plan.js";
import { summarizeModule } from "../thin/summarize.js";
import type { Summary } from "../thin/summary.js";
import { chooseTarget, sharedSettings, type TargetRequest } from "./choose-target.js";
import { type Compilation, compileModule } from "./compile.js";
import { openModule, parseAndVerify } from "./optimize.js";
import type { CompileOptions, TextInput } from "./options.js";
import { checkPassOptions } from "./pass-names.js";
import { Ledger, PassRunner } from "./pass-runner.js";
import { type SourceFiles, sourceFilesOf } from "./source-files.js";

/** The plan decides what is exported. */
export type ThinCompileOptions = Omit<CompileOptions, "exports" | "defaultTarget">;

/** IR that names no CPU is priced as for a Cortex-M3. `path` is where the compile step is to find the IR. */
export function summarize(input: TextInput, path: string, { cpu, fpu, floatAbi }: TargetRequest): Summary {
  const target = { cpu, fpu, floatAbi };
  const context = openModule([input], { ...target, defaultTarget: { cpu: "cortex-m3" } });
  const digest = sourceDigest(input.text);
  const settings = digestOf(sharedSettings(context.module, context.target));
  return { path, sourceName: context.module.sourceName, digest, target, settings, ...summarizeModule(context, digest) };
}

/** Which source file each symbol of the object comes from. */
export function sourceFilesByPlan(input: TextInput, { imports }: Plan): SourceFiles {
  const imported = imports.flatMap(({ names, sourceName, module }) =>
    names.map((name): [string, string[]] => [name, [sourceName || module]]),
  );
  return new Map([...sourceFilesOf([input]), ...imported]);
}

/** `imported` has the IR of each of the plan's imports, in order. */
export function compileByPlan(
  input: TextInput,
  plan: Plan,
  imported: readonly TextInput[],
  options: ThinCompileOptions,
): Compilation {
  const stale = ({ name }: TextInput): InputError =>
    new InputError(
      `the plan for '${plan.module}' is stale: '${name}' is not what was summarised; ` +
        "run 'thimble thin summarize' and 'thimble thin link' again",
    );
  checkPassOptions(options);
  if (sourceDigest(input.text) !== plan.digest) throw stale(input);
  const ledger = new Ledger();
  const own = parseAndVerify(input, ledger);
  // The functions say which processor it is, so this comes before any of them goes.
  const { cpu = plan.target.cpu, fpu = plan.target.fpu, floatAbi = plan.target.floatAbi } = options;
  const target = chooseTarget([own], { cpu, fpu, floatAbi });
  const sliceFor = (source: Source, at: number): Module => {
    const slice = ledger.step("parse", null, () => takeImports(imported[at].text, imported[at].name, source));
    if (!slice) throw stale(imported[at]);
    return slice;
  };
  const slices = plan.imports.map(sliceFor);
  const { module, members } = ledger.step("link", null, () => applyPlan(own, slices, plan));
  const context = new PassRunner(module, target, options, ledger);
  // Copies that are the same now could come to differ once each is inlined or fitted to its callers.
  if (members.length > 0 && context.isEnabled(MERGE_PASS))
    ledger.step(MERGE_PASS, null, () => mergeIdentical(members, new Merger(context)));
  const sourceFiles = slices.length > 0 ? sourceFilesByPlan(input, plan) : undefined;
  return compileModule(context, [{ ...input, sourceFiles }], { ...options, exports: undefined });
}
