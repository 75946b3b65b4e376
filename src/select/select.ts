/**
 * Instruction selection: legal IR, with its selects expanded, to machine IR in virtual registers.
 *
 * A forward sweep finds each node's cheapest draft, counting the operands that only it needs. A backward sweep then
 * emits the drafts of the nodes that have effects or whose registers an emitted draft reads.
 */
import type { Block } from "../ir/block.js";
import { hasSideEffects, isInlineAssembly, isPure } from "../ir/effects.js";
import { Flag, type Instruction, isLocal } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { alignUp } from "../ir/types.js";
import type { Convention, ConventionLookup } from "../machine/convention.js";
import { Bank, type MachineBlock, MachineFunction } from "../machine/function.js";
import { Boundary, FIRST_VIRTUAL, type MachineInstruction } from "../machine/instruction.js";
import { assignFlagEffects } from "../machine/liveness.js";
import type { Source } from "../machine/source.js";
import { fail, present } from "../support/errors.js";
import { reversePostorder } from "../support/graph.js";
import type { Target } from "../target/target.js";
import { arithmeticRules } from "./arithmetic.js";
import { appendBoundary, selectCall, selectEntry, selectReturn } from "./calls.js";
import { carrySelectionRules } from "./carries.js";
import { clampRules } from "./clamps.js";
import { emitCondition, isComparison } from "./conditions.js";
import { Dag, resultIndex } from "./dag.js";
import { Draft } from "./draft.js";
import { fieldSelectionRules } from "./fields.js";
import { floatRules } from "./floats.js";
import { guardFramePointer, selectInlineAssembly } from "./inline-assembly.js";
import { memoryRules } from "./memory.js";
import { lowerPhis } from "./phis.js";
import { RuleSet } from "./rule.js";
import { specialRules } from "./special.js";

export const valueRules = new RuleSet([
  ...arithmeticRules,
  ...fieldSelectionRules,
  ...carrySelectionRules,
  ...clampRules,
  ...memoryRules,
  ...floatRules,
  ...specialRules,
]);

/** Spill slots and outgoing arguments lie below the locals; this is a guess at how much room they take. */
const BELOW_LOCALS_BYTES = 64;

class Selector {
  private readonly dag: Dag;
  private readonly order: Block[];
  private readonly machineBlocks: MachineBlock[];
  private readonly drafts: (Draft | undefined)[];
  /** By node id: whether an emitted instruction reads its register. */
  private readonly isNeeded: Uint8Array;
  private returnAddress = -1;
  private overwritesArguments = false;

  constructor(
    private readonly subject: IrFunction,
    private readonly machine: MachineFunction,
    private readonly conventionOf: ConventionLookup,
  ) {
    this.dag = new Dag(subject, machine);
    this.order = reversePostorder(subject.blocks);
    this.machineBlocks = subject.blocks.map(() => machine.addBlock());
    this.drafts = new Array(subject.valueCount);
    this.isNeeded = new Uint8Array(subject.valueCount);
  }

  run(): void {
    this.survey();
    const entry = new Draft(this.dag, present(this.subject.blocks[0].first));
    entry.ruleName = "entry";
    selectEntry(entry, this.overwritesArguments, this.returnAddress);
    for (const block of this.order) {
      for (let node = block.first; node !== null; node = node.next) this.draftNode(node);
    }
    for (let rank = this.order.length - 1; rank >= 0; rank--) this.emitBlock(this.order[rank]);
    this.machineBlocks[0].instructions.unshift(...entry.instructions);
    for (const block of this.subject.blocks) this.finishBlock(block);
    for (const block of this.order) {
      if (block.first?.op === "phi") lowerPhis(this.dag, block, block.phis(), this.machineBlocks);
    }
    this.machine.relink();
  }

  /** Gives the locals their slots, and notes what the whole function needs before any node is drafted. */
  private survey(): void {
    const { dag } = this;
    const locals: Instruction[] = [];
    for (const block of this.order) {
      for (let node = block.first; node !== null; node = node.next) {
        if (node.op === "alloca") locals.push(node);
        else if (node.op === "returnaddress" && this.returnAddress < 0)
          this.returnAddress = dag.values.addRegister(Bank.core);
        else if (node.flags & Flag.musttail) this.overwritesArguments = true;
        for (const operand of node.operands) {
          if (operand.kind === "integer" ? operand.word >>> 8 !== 0 : operand.kind === "address") {
            dag.countConstantUse(present(dag.sourceOf(operand)));
          }
        }
      }
    }
    let offsetBytes = BELOW_LOCALS_BYTES;
    for (const local of locals.sort((a, b) => a.accessType.sizeBytes - b.accessType.sizeBytes)) {
      const slot = dag.values.addSlot("local", alignUp(local.accessType.sizeBytes, 4), Math.max(4, local.alignBytes));
      dag.nameSource(local, dag.values.sources.slotAddress(slot, 0));
      dag.estimatedOffsets.set(slot, offsetBytes);
      offsetBytes += slot.sizeBytes;
    }
    dag.estimatedOffsets.set(dag.values.incoming, offsetBytes);
  }

  /** The source that a node merely names, so that it needs no instruction where it stands. */
  private sourceNamedBy(node: Instruction): Source | null {
    const { dag } = this;
    const { sources, incoming } = dag.values;
    if (node.op === "incomingarea") return sources.slotAddress(incoming, 0);
    if (node.op === "frameaddress") return sources.slotAddress(incoming, -8);
    if (node.op === "threadoffset") {
      const [address] = node.operands;
      return address.kind === "address"
        ? sources.threadOffset(address.global, address.offsetBytes)
        : fail("bad thread-local");
    }
    if (node.op === "freeze" || node.op === "zext") return dag.sourceOf(node.operands[0]);
    const base = node.op === "add" || node.op === "or" ? dag.sourceOf(node.operands[0]) : null;
    const amount = base?.kind === "slot-address" ? dag.constantAddend(node) : null;
    return base !== null && amount !== null ? sources.shifted(base, amount) : null;
  }

  private draftNode(node: Instruction): void {
    const { dag } = this;
    const { op } = node;
    if (op === "alloca") return;
    if (op === "phi") {
      for (const operand of node.operands) if (isLocal(operand)) this.need(operand);
      return;
    }
    const source = this.sourceNamedBy(node);
    if (source !== null) dag.nameSource(node, source);
    else if (op === "freeze" || op === "zext") dag.setBytes(node, dag.shareBytes(node.operands[0]));
    // A comparison that only branches read is selected there.
    else if (
      !isComparison(node) ||
      node.users.some((user) => user.op !== "br" && user.op !== "select") ||
      this.isChosen(node)
    ) {
      const draft = this.draftFor(node);
      this.drafts[node.id] = draft ?? undefined;
      if (draft !== null && op !== "call" && node.type.kind !== "struct" && isPure(node))
        dag.setBytes(node, draft.bytes);
    }
  }

  private isChosen(node: Instruction): boolean {
    return node.users.some((user) => user.op === "select" && user.operands.lastIndexOf(node) > 0);
  }

  /** Marks a value as needed, through the nodes that only rename it. */
  private need(value: Instruction["operands"][number]): void {
    let named = value;
    while (named.kind === "instruction" && (named.op === "freeze" || named.op === "zext")) named = named.operands[0];
    if (isLocal(named)) this.isNeeded[named.id] = 1;
  }

  /** Null for a node that no rule covers, which is an error only if something needs it. */
  private draftFor(node: Instruction): Draft | null {
    const { dag } = this;
    const draft = new Draft(dag, node);
    draft.ruleName = node.op;
    switch (node.op) {
      case "call":
      case "callbr":
        if (isInlineAssembly(node)) selectInlineAssembly(node, draft);
        else selectCall(node, draft, this.conventionOf);
        if (node.op === "callbr") draft.append("indirect", []);
        break;
      case "ret":
        selectReturn(node, draft);
        break;
      case "br":
        if (node.operands.length > 0) emitCondition(draft, node.operands[0]);
        draft.append(node.operands.length > 0 ? "branch" : "jump", []).condition = draft.condition;
        break;
      case "switch": {
        // Thumb-1 destroys the index, so the jump gets a copy of its own.
        const index = draft.use(node.operands[0]);
        const dispatch = draft.append("table", dag.isThumb2 ? [index] : [draft.temporary(), index]);
        dispatch.defCount = dispatch.operands.length - 1;
        break;
      }
      case "indirectbr":
        draft.append("indirect", [draft.use(node.operands[0])]).useCount = 1;
        break;
      case "unreachable":
        draft.append("unreachable", []);
        break;
      case "returnaddress":
        draft.append("copy", [dag.registerOf(node), this.returnAddress]);
        break;
      case "extractvalue": {
        const result = dag.resultsOf(node.operands[0] as Instruction)[resultIndex(node)];
        if (result !== dag.registerOf(node)) draft.append("copy", [dag.registerOf(node), result]);
        break;
      }
      default:
        return valueRules.best(dag, node, node, node.type.bits > 0 ? dag.registerOf(node) : -1);
    }
    return draft;
  }

  private emitBlock(block: Block): void {
    const { isNeeded, dag } = this;
    const reversed: MachineInstruction[] = [];
    let absorbed: Instruction | null = null;
    for (let node = block.last; node !== null && node.op !== "phi"; node = node.previous) {
      if (node === absorbed || (!isNeeded[node.id] && !hasSideEffects(node)) || dag.sourceOf(node) !== null) continue;
      if (node.op === "extractvalue") this.need(node.operands[0]);
      const draft: Draft = this.drafts[node.id] ?? fail(`no rule selects '${node.op}' on ${dag.target.cpu}`);
      absorbed = draft.absorbed ?? absorbed;
      assignFlagEffects(draft.instructions, 0);
      for (let at = draft.instructions.length - 1; at >= 0; at--) {
        const instruction = draft.instructions[at];
        reversed.push(instruction);
        for (let position = instruction.defCount; position < instruction.registerCount; position++) {
          const id = instruction.operands[position] - FIRST_VIRTUAL;
          if (id >= 0 && id < isNeeded.length) isNeeded[id] = 1;
        }
      }
    }
    this.machineBlocks[block.index].instructions = reversed.reverse();
  }

  private finishBlock(block: Block): void {
    const machineBlock = this.machineBlocks[block.index];
    const { terminator } = block;
    if (block.addressTaken) {
      machineBlock.addressOf = block;
      machineBlock.isPinned = true;
    }
    if (machineBlock.instructions.length === 0) return;
    const targets = terminator.op === "switch" ? terminator.targets.slice(1) : terminator.targets;
    machineBlock.successors = targets.map((target) => this.machineBlocks[target.index]);
    if (terminator.op !== "callbr") return;
    const { boundary, operands, defCount } = present(machineBlock.instructions.at(-2));
    for (const next of new Set(machineBlock.successors)) {
      next.isPinned = true;
      if (defCount === 0) continue;
      const arrival = new Draft(this.dag, terminator);
      appendBoundary(arrival, "entry", operands.slice(0, defCount), [], new Boundary(present(boundary).locations));
      next.instructions.unshift(...arrival.instructions);
    }
  }
}

export function selectInstructions(
  subject: IrFunction,
  target: Target,
  convention: Convention,
  conventionOf: ConventionLookup,
): MachineFunction {
  const machine = new MachineFunction(subject, target, convention);
  new Selector(subject, machine, conventionOf).run();
  if (machine.hasDynamicStack) guardFramePointer(machine);
  return machine;
}
