/**
 * A helper that extraction or merging made is a wrapper, so all of its frame counts as added stack. That frame is known
 * only once the module is compiled; a helper that takes some path over the limit is put back into its callers.
 */
import { Callers } from "../opt/merge-functions/callers.js";
import type { PassContext } from "../opt/pass.js";
import { HELPER_ATTRIBUTE } from "../opt/similar/safety.js";
import { inlineCall } from "../opt/whole/inline-call.js";
import type { CallGraph } from "./call-graph.js";
import type { StackBudget } from "./stack-budget.js";

/** `frameBytes` goes by node. Returns whether the module has changed. */
export function dissolveDeepHelpers(
  graph: CallGraph,
  frameBytes: readonly number[],
  budget: StackBudget,
  { module }: PassContext,
): boolean {
  const suspects = graph.nodes.filter(
    ({ subject, component }) => subject.hasAttribute(HELPER_ATTRIBUTE) && budget.headroomBytes(component) < 0,
  );
  if (suspects.length === 0) return false;
  const callers = new Callers(module);
  const removable = suspects.filter(({ subject }) => !callers.needsSymbol(subject));
  // The smaller ones may fit once the largest have gone.
  const mostBytes = removable.reduce((most, { index }) => Math.max(most, frameBytes[index]), 0);
  for (const { subject } of removable.filter(({ index }) => 2 * frameBytes[index] > mostBytes)) {
    for (const call of callers.callsTo(subject)) {
      for (const copy of inlineCall(call, subject)) {
        const [callee] = copy.operands;
        if (copy.op === "call" && callee.kind === "function") callers.addCall(callee, copy);
      }
    }
    callers.remove(subject);
  }
  return mostBytes > 0;
}
