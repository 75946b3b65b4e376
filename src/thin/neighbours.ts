/** What each function saves by lying beside the rest of its module, and would lose by leaving. */
import { isLocal } from "../ir/instruction.js";
import type { Body } from "../opt/merge-functions/body.js";
import { estimateBytes, loadingBytes, sum } from "../opt/similar/estimate.js";
import { hashConstant, hashKind } from "../opt/similar/operations.js";
import { mix } from "../support/hash.js";
import type { Target } from "../target/target.js";

/** A repeat of this many instructions is worth outlining. */
const RUN_LENGTH = 3;
/** A run is outlined only as far as its copies get the same registers, and then costs a call. */
const RUN_SHARE = 0.5;
const POOL_WORD_BYTES = 4;

/** By hash: each literal, and each run of instructions, with what it saves if another function has it too. */
function shareablesOf({ instructions }: Body, target: Target): Map<number, number> {
  const shareables = new Map<number, number>();
  const keys = instructions.map((each) => each.operands.map(hashConstant).reduce(mix, hashKind(each)));
  for (const [at, instruction] of instructions.entries()) {
    const run = keys.slice(at, at + RUN_LENGTH);
    if (run.length === RUN_LENGTH) shareables.set(run.reduce(mix), RUN_SHARE * estimateBytes(instruction, target));
    for (const operand of instruction.operands.slice(instruction.op === "call" ? 1 : 0)) {
      if (!isLocal(operand) && loadingBytes(operand) > POOL_WORD_BYTES)
        shareables.set(hashConstant(operand), POOL_WORD_BYTES);
    }
  }
  return shareables;
}

/** A function in a comdat has its own section, and so shares nothing. Those of one structure merge, and count as one. */
export function sharedBytesOf(bodies: readonly Body[], target: Target): Map<Body, number> {
  const all = bodies
    .filter(({ subject }) => subject.comdat === null)
    .map((body) => [body, shareablesOf(body, target)] as const);
  const owners = new Map<number, number | "several">();
  for (const [{ hash }, shareables] of all)
    for (const key of shareables.keys()) owners.set(key, (owners.get(key) ?? hash) === hash ? hash : "several");
  const sharedBytes = (shareables: ReadonlyMap<number, number>): number =>
    Math.round(sum([...shareables], ([key, bytes]) => (owners.get(key) === "several" ? bytes : 0)));
  return new Map(all.map(([body, shareables]) => [body, sharedBytes(shareables)]));
}
