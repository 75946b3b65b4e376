/**
 * Instruction selection: legal IR, with its selects expanded, to machine IR in virtual registers.
 *
 * A forward sweep finds each node's cheapest draft, counting the operands that only it needs. A backward sweep then
 * emits the drafts of the nodes that have effects or whose registers an emitted draft reads. In a hurry the forward
 * sweep only guesses, so that no draft is made of a node that its users look through.
 */
import type { Block } from "../ir/block.js";
import { hasSideEffects, isInlineAssembly, isPure } from "../ir/effects.js";
import { Flag, type Instruction, isLocal, type Local } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { alignUp, i1 } from "../ir/types.js";
import { isByte } from "../machine/constants.js";
import type { Convention, ConventionLookup } from "../machine/convention.js";
import { Bank, type MachineBlock, MachineFunction } from "../machine/function.js";
import { Boundary, FIRST_VIRTUAL, type MachineInstruction } from "../machine/instruction.js";
import { assignFlagEffects } from "../machine/liveness.js";
import type { Source } from "../machine/source.js";
import { fail, present } from "../support/errors.js";
import { reversePostorder } from "../support/graph.js";
import { uint8s } from "../support/slab.js";
import type { Target } from "../target/target.js";
import { arithmeticRules } from "./arithmetic.js";
import { appendBoundary, selectCall, selectEntry, selectReturn } from "./calls.js";
import { carrySelectionRules } from "./carries.js";
import { clampRules } from "./clamps.js";
import { emitCondition, isComparison, isOnlyBranchedOn } from "./conditions.js";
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

  constructor(
    private readonly subject: IrFunction,
    private readonly machine: MachineFunction,
    private readonly conventionOf: ConventionLookup,
    private readonly isHurried: boolean,
  ) {
    this.dag = new Dag(subject, machine);
    this.order = reversePostorder(subject.blocks);
    this.machineBlocks = subject.blocks.map(() => machine.addBlock());
    this.drafts = new Array(subject.valueCount);
    this.isNeeded = uint8s(subject.valueCount);
  }

  run(): void {
    this.survey();
    const entry = new Draft(this.dag, present(this.subject.blocks[0].first));
    entry.ruleName = "entry";
    selectEntry(entry, this.returnAddress);
    const { order } = this;
    const { blocks } = this.subject;
    for (let rank = 0; rank < order.length; rank++) {
      for (let node = order[rank].first; node !== null; node = node.next) this.draftNode(node);
    }
    for (let rank = order.length - 1; rank >= 0; rank--) this.emitBlock(order[rank]);
    this.machineBlocks[0].instructions.unshift(...entry.instructions);
    for (let index = 0; index < blocks.length; index++) this.finishBlock(blocks[index]);
    for (const block of order.filter(({ first }) => first?.op === "phi"))
      lowerPhis(this.dag, block, block.phis(), this.machineBlocks);
    this.machine.relink();
  }

  /** Gives the locals their slots, and notes what the whole function needs before any node is drafted. */
  private survey(): void {
    const { dag } = this;
    const locals: Instruction[] = [];
    for (let rank = 0; rank < this.order.length; rank++) {
      for (let node = this.order[rank].first; node !== null; node = node.next) {
        const { op, operands } = node;
        if (op === "alloca") locals.push(node);
        else if (op === "returnaddress" && this.returnAddress < 0)
          this.returnAddress = dag.values.addRegister(Bank.core);
        else if (op === "call" && node.flags & Flag.musttail) this.machine.hasMustTail = true;
        for (let position = 0; position < operands.length; position++) {
          const operand = operands[position];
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
    const { op, operands } = node;
    switch (op) {
      case "add":
      case "or": {
        const base = dag.sourceOf(operands[0]);
        const amount = base?.kind === "slot-address" ? dag.constantAddend(node) : null;
        return base !== null && amount !== null ? dag.values.sources.shifted(base, amount) : null;
      }
      case "freeze":
      case "zext":
        return dag.sourceOf(operands[0]);
      case "incomingarea":
      case "frameaddress":
        return dag.values.sources.slotAddress(dag.values.incoming, op === "incomingarea" ? 0 : -8);
      case "threadoffset": {
        const [address] = operands;
        return address.kind === "address"
          ? dag.values.sources.threadOffset(address.global, address.offsetBytes)
          : fail("bad thread-local");
      }
      default:
        return null;
    }
  }

  private draftNode(node: Instruction): void {
    const { dag } = this;
    const { op, operands, type } = node;
    if (op === "alloca") return;
    if (op === "phi") {
      for (let position = 0; position < operands.length; position++) this.need(operands[position]);
      return;
    }
    const source = type.bits > 0 ? this.sourceNamedBy(node) : null;
    if (source !== null) dag.nameSource(node, source);
    else if (op === "freeze" || op === "zext") dag.setBytes(node, dag.shareBytes(operands[0] as Local));
    else if (this.isHurried) {
      if (op !== "load" && op !== "call" && type.bits > 0) dag.setBytes(node, this.guessBytes(node));
    }
    // A comparison that only branches read is selected there.
    else if (type !== i1 || !isComparison(node) || this.isReadAsValue(node)) {
      const draft = this.draftFor(node);
      this.drafts[node.id] = draft ?? undefined;
      if (draft !== null && op !== "call" && type.bits > 0 && isPure(node)) dag.setBytes(node, draft.bytes);
    }
  }

  /** One instruction, which is wide if it has a large immediate, and the operands that only it needs. */
  private guessBytes({ op, type, operands }: Instruction): number {
    let bytes = type.kind === "float" || op === "and" || op === "icmp" ? 4 : 2.5;
    for (let position = 0; position < operands.length; position++) {
      const operand = operands[position];
      if (operand.kind === "integer") bytes += isByte(operand.word) ? 0 : 2;
      else {
        const source = this.dag.sourceOf(operand);
        bytes += source === null ? this.dag.shareBytes(operand as Local) : this.dag.sourceBytes(source);
      }
    }
    return bytes;
  }

  private isReadAsValue(node: Instruction): boolean {
    if (isOnlyBranchedOn(node)) return false;
    return node.users.some(({ op, operands }) => (op === "select" ? operands.lastIndexOf(node) > 0 : op !== "br"));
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
    if (valueRules.covers(node.op))
      return valueRules.best(dag, node, node, node.type.bits > 0 ? dag.registerOf(node) : -1);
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
        return null;
    }
    return draft;
  }

  private emitBlock(block: Block): void {
    const { isNeeded, dag } = this;
    const reversed: MachineInstruction[] = [];
    let absorbed: Instruction | null = null;
    for (let node = block.last; node !== null && node.op !== "phi"; node = node.previous) {
      if (node === absorbed || (!isNeeded[node.id] && node.next !== null && !hasSideEffects(node))) continue;
      if (node.op === "extractvalue") this.need(node.operands[0]);
      if (dag.sourceOf(node) !== null) continue;
      const draft: Draft =
        this.drafts[node.id] ?? this.draftFor(node) ?? fail(`no rule selects '${node.op}' on ${dag.target.cpu}`);
      const { instructions } = draft;
      absorbed = draft.absorbed ?? absorbed;
      assignFlagEffects(instructions, 0);
      for (let at = instructions.length - 1; at >= 0; at--) {
        const { operands, defCount, useCount } = instructions[at];
        reversed.push(instructions[at]);
        for (let position = defCount; position < defCount + useCount; position++) {
          const id = operands[position] - FIRST_VIRTUAL;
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
  isHurried = false,
): MachineFunction {
  const machine = new MachineFunction(subject, target, convention);
  new Selector(subject, machine, conventionOf, isHurried).run();
  if (machine.hasDynamicStack) guardFramePointer(machine);
  return machine;
}
