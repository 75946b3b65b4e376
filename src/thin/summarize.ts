/** The first step: what the thin link needs to know of one module. It renames the module's anonymous constants. */
import { isInNamedSection, runTimeHelpers } from "../ir/internalize.js";
import type { GlobalValue, IrFunction, Linkage } from "../ir/module.js";
import { forEachReference, isDefinition, namesInAssembly, usedGlobals } from "../ir/references.js";
import { Body, signatureHash } from "../opt/merge-functions/body.js";
import { isAddressIdle } from "../opt/merge-functions/identical.js";
import { Merger } from "../opt/merge-functions/merger.js";
import { functionFingerprint } from "../opt/merge-functions/pairs.js";
import type { PassContext } from "../opt/pass.js";
import { CALL_BYTES, estimateBytes, instructionsOf, sum } from "../opt/similar/estimate.js";
import { hashConstant } from "../opt/similar/operations.js";
import { looksAtCaller } from "../opt/similar/safety.js";
import { canInline } from "../opt/whole/inline-call.js";
import { hashText } from "../support/hash.js";
import { addTo } from "../support/lists.js";
import { Feature, has, type Target } from "../target/target.js";
import { stableNames } from "./names.js";
import { sharedBytesOf } from "./neighbours.js";
import { definitionHasher } from "./slice.js";
import { type DefinitionSummary, packFingerprint, type Shape, type Summary } from "./summary.js";

type Fixes = DefinitionSummary["fixes"];

const linkages: Readonly<Record<Linkage, DefinitionSummary["linkage"]>> = {
  private: "local",
  internal: "local",
  appending: "local",
  external: "strong",
  linkonce_odr: "once",
  weak_odr: "kept-once",
  weak: "weak",
  linkonce: "weak",
  common: "weak",
  extern_weak: "weak",
  available_externally: "copy",
};

const hasLabelAddresses = (global: GlobalValue): boolean =>
  global.kind === "function" && global.blocks.some(({ addressTaken }) => addressTaken);

/** To another module's definition. */
const mayLose = (global: GlobalValue): boolean => global.isReplaceable || global.linkage.endsWith("_odr");

/** By name, the comdats that are more than the wrapping of one `odr` definition. The linker keeps or drops each whole. */
function compoundComdats(definitions: readonly GlobalValue[]): Map<string, GlobalValue[]> {
  const comdats = new Map<string, GlobalValue[]>();
  for (const global of definitions) if (global.comdat) addTo(comdats, global.comdat.name, global);
  for (const [name, [first, second]] of comdats) {
    const isWrapping = first.name === name && first.linkage.endsWith("_odr") && first.comdat?.selection === "any";
    if (isWrapping && second === undefined) comdats.delete(name);
  }
  return comdats;
}

/** Applies the safety rules to each definition. */
function findFixed(context: PassContext, definitions: readonly GlobalValue[]): Map<GlobalValue, Fixes> {
  const { module } = context;
  const [used, named, isHelper] = [usedGlobals(module), namesInAssembly(module), runTimeHelpers(module)];
  const comdats = compoundComdats(definitions);
  const { canMerge } = new Merger(context);
  const ownFixes = (global: GlobalValue): Fixes => {
    const { name, comdat, linkage } = global;
    if (linkage === "available_externally") return "module";
    if (used.has(global) || named.has(name) || isHelper(name) || isInNamedSection(global) || linkage === "appending")
      return "all";
    if (comdats.has(comdat?.name ?? "") || hasLabelAddresses(global)) return "linkage";
    if (global.isReplaceable) return "module";
    if (global.kind === "function") return canMerge(global) ? "nothing" : "module";
    return global.kind === "alias" || global.threadLocal ? "module" : "nothing";
  };
  const fixed = new Map(definitions.map((global) => [global, ownFixes(global)]));
  const ranks: readonly (Fixes | undefined)[] = ["nothing", "module", "linkage", "all"];
  const fixesAtLeast = (global: GlobalValue, fixes: Fixes): boolean =>
    ranks.indexOf(fixed.get(global)) >= ranks.indexOf(fixes);
  const raise = (global: GlobalValue, fixes: Fixes): unknown =>
    fixed.has(global) && !fixesAtLeast(global, fixes) && fixed.set(global, fixes);
  for (const owner of definitions) {
    forEachReference(owner, (global) => {
      // An alias means this very copy, and so does the key of a constructor.
      if (owner.kind === "alias")
        raise(global, mayLose(global) || owner.linkage.endsWith("_odr") ? "linkage" : "module");
      else if (owner.linkage === "appending" && mayLose(global)) raise(global, "linkage");
    });
  }
  const watchers = new Set<GlobalValue>(module.functions().filter(looksAtCaller));
  for (const owner of definitions) {
    forEachReference(owner, (global) => {
      const isAsWritten = fixesAtLeast(global, "linkage");
      if (owner.kind === "alias" && isAsWritten) raise(owner, "linkage");
      else if ((global.isLocal && isAsWritten) || hasLabelAddresses(global) || watchers.has(global))
        raise(owner, "module");
    });
  }
  return fixed;
}

function referencesOf(owner: GlobalValue, companion: GlobalValue | undefined): DefinitionSummary["references"] {
  const references = new Map<string, [string, number, number]>();
  const note = ({ name }: GlobalValue, isCall: boolean): void => {
    if (name.startsWith("llvm.")) return;
    const reference = references.get(name) ?? [name, 0, 0];
    references.set(name, reference);
    reference[isCall ? 1 : 2]++;
  };
  forEachReference(owner, (global, _user, isCallee) => note(global, isCallee));
  if (companion) note(companion, false);
  return [...references.values()];
}

function shapeOf(body: Body, target: Target, sharedBytes = 0): Shape {
  const { subject } = body;
  const processor = [...subject.prototype.attributes].filter(([name]) => name.startsWith("target-"));
  return {
    signature: signatureHash(subject),
    structure: body.hash,
    constants: body.constantPlaces.map((place) => hashConstant(body.constantAt(place)) >>> 16),
    ...packFingerprint(functionFingerprint(subject, target)),
    processor: hashText(processor.sort().join()),
    sharedBytes,
  };
}

function bytesOf(global: GlobalValue, target: Target): number {
  if (global.kind === "function") return Math.round(sum(instructionsOf(global), (at) => estimateBytes(at, target)));
  return global.kind === "variable" ? global.valueType.sizeBytes : 0;
}

function traitsOf(subject: IrFunction, bytes: number): DefinitionSummary["traits"] {
  const traits: DefinitionSummary["traits"] = [];
  if (isAddressIdle(subject)) traits.push("idle-address");
  if (subject.hasAttribute("hot")) traits.push("hot");
  if (subject.hasAttribute("alwaysinline") && !subject.isReplaceable) traits.push("always-inline");
  // The body is no larger than a call with its arguments.
  else if (bytes <= CALL_BYTES + 2 * subject.parameters.length && canInline(subject)) traits.push("tiny");
  return traits;
}

export function summarizeModule(
  context: PassContext,
  fileDigest: string,
): Pick<Summary, "thunkBytes" | "assemblyNames" | "intrinsics" | "definitions"> {
  const { module, target } = context;
  const globals = [...module.globals.values()];
  const definitions = globals.filter(isDefinition);
  const fixed = findFixed(context, definitions);
  const assemblyNames = [...namesInAssembly(module)].filter((name) => !module.globals.get(name)?.isLocal);
  // Each member of a comdat mentions the next, so that they live and die together.
  const companions = new Map(
    [...compoundComdats(definitions).values()].flatMap((members) =>
      members.map((member, at) => [member, members[(at + 1) % members.length]] as const),
    ),
  );
  for (const [global, name] of stableNames(module)) global.name = name;
  const hashDefinition = definitionHasher(module, fileDigest);
  const bodies = new Map<GlobalValue, Body>(module.functions().map((subject) => [subject, new Body(subject)]));
  const shared = sharedBytesOf([...bodies.values()], target);
  const summarize = (global: GlobalValue): DefinitionSummary => {
    const fixes = fixed.get(global) ?? "all";
    const [bytes, body] = [bytesOf(global, target), bodies.get(global)];
    return {
      name: global.name,
      kind: global.kind,
      linkage: linkages[global.linkage],
      fixes,
      bytes,
      references: referencesOf(global, companions.get(global)),
      traits: global.kind === "function" ? traitsOf(global, bytes) : [],
      digest: fixes === "nothing" ? hashDefinition(global) : undefined,
      shape: fixes === "nothing" && body ? shapeOf(body, target, shared.get(body)) : undefined,
    };
  };
  return {
    // Without a wide branch, a thunk has to call and return.
    thunkBytes: has(target, Feature.baseline) ? CALL_BYTES : 2 * CALL_BYTES,
    assemblyNames,
    intrinsics: globals.flatMap((global) =>
      global.name.startsWith("llvm.") && !isDefinition(global) ? global.name : [],
    ),
    definitions: definitions.map(summarize),
  };
}
