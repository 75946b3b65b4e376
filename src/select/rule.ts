/**
 * A rule proposes instructions for a node. It need not ask whether its immediates fit or the CPU has its operations:
 * the encoding table prices the proposal, at Infinity if not. The cheapest proposal wins; ties go to the earlier rule.
 */
import type { Instruction, Opcode, Value } from "../ir/instruction.js";
import type { Dag } from "./dag.js";
import { Draft } from "./draft.js";

export interface Rule {
  readonly name: string;
  readonly roots: readonly Opcode[];
  /** Where it comes to one narrow instruction, later rules are not tried. */
  readonly isDecisive?: true;
  /** Returns false, having emitted nothing, if the rule does not match. `result` is the node's register. */
  readonly propose: (node: Instruction, draft: Draft, result: number) => boolean;
}

export class RuleSet {
  private readonly byRoot = new Map<Opcode, Rule[]>();

  constructor(readonly rules: readonly Rule[]) {
    for (const rule of rules) {
      for (const root of rule.roots) this.byRoot.set(root, [...(this.byRoot.get(root) ?? []), rule]);
    }
  }

  covers(op: Opcode): boolean {
    return this.byRoot.has(op);
  }

  /** The cheapest draft for `node`, to be emitted in place of `place`; null if no rule serves on this CPU. */
  best(dag: Dag, node: Instruction, place: Instruction, result: number): Draft | null {
    let best: Draft | null = null;
    let draft: Draft | null = null;
    const rules = this.byRoot.get(node.op) ?? [];
    for (let at = 0; at < rules.length; at++) {
      const { name, propose, isDecisive } = rules[at];
      draft ??= new Draft(dag, place);
      draft.ruleName = name;
      if (!propose(node, draft, result)) continue;
      if (draft.bytes < (best === null ? Infinity : best.bytes - 1e-6)) best = draft;
      if (best === draft && isDecisive && draft.isOneNarrowInstruction) break;
      draft = null;
    }
    return best;
  }
}

/** Tries a pattern on a node's two operands as they are, then swapped. */
export function eitherWay({ operands }: Instruction, attempt: (first: Value, second: Value) => boolean): boolean {
  return attempt(operands[0], operands[1]) || attempt(operands[1], operands[0]);
}

/** Makes a statement that emits something usable as a rule's result. */
export function matched(_emitted: unknown): true {
  return true;
}
