/** Rules for the stack pointer, and for operations that legalisation names outright. */

import { wordOf } from "../ir/match.js";
import { opcodeNamed } from "../machine/opcode.js";
import { present } from "../support/errors.js";
import { SP } from "../target/registers.js";
import { matched, type Rule } from "./rule.js";

const namedOperation: Rule = {
  name: "named-operation",
  roots: ["target"],
  propose(node, draft) {
    if (node.detail?.kind !== "target") return false;
    const { operation: name, hasSideEffects } = node.detail;
    const { operands } = present(opcodeNamed(name).operation);
    const inputs = operands.filter(({ isRead, isWritten }) => isRead || !isWritten);
    const registers = node.operands.filter((_, at) => inputs[at].isRead).map((input) => draft.use(input));
    const immediates = node.operands.filter((_, at) => !inputs[at].isRead).map((input) => present(wordOf(input)));
    draft.emit(name, ...draft.dag.resultsOf(node), ...registers, ...immediates).isVolatile = hasSideEffects;
    return true;
  },
};

/** The outgoing arguments stay at the bottom of the stack, so the new space lies above them. */
const allocateStack: Rule = {
  name: "allocate-stack",
  roots: ["stackallocate"],
  propose({ operands }, draft, result) {
    const { machine, values } = draft.dag;
    machine.hasDynamicStack = true;
    const lowered = draft.compute("sub.r", draft.compute("mov.r", SP), draft.use(operands[0]), 0);
    draft.emit("mov.r", SP, lowered);
    draft.append("constant", [result]).source = values.sources.slotAddress(values.aboveOutgoing, 0);
    return true;
  },
};

const saveStack: Rule = {
  name: "save-stack",
  roots: ["stacksave"],
  propose: (_node, draft, result) => matched(draft.emit("mov.r", result, SP)),
};

const restoreStack: Rule = {
  name: "restore-stack",
  roots: ["stackrestore"],
  propose: ({ operands }, draft) => matched(draft.emit("mov.r", SP, draft.use(operands[0]))),
};

/** Unlike other slots' addresses, this one changes as sp moves, so it is computed where it stands. */
const outgoingArea: Rule = {
  name: "outgoing-area",
  roots: ["outgoingarea"],
  propose: (_node, draft, result) => matched(draft.emit("mov.r", result, SP)),
};

export const specialRules: readonly Rule[] = [namedOperation, allocateStack, saveStack, restoreStack, outgoingArea];
