/** The instructions that one rule proposes for one node, and what they cost. Nothing is emitted until a draft wins. */
import type { Instruction, Local, Value } from "../ir/instruction.js";
import { Condition } from "../isa/instruction.js";
import { Bank } from "../machine/function.js";
import { MachineInstruction } from "../machine/instruction.js";
import { opcodeNamed } from "../machine/opcode.js";
import { pricingOf } from "../machine/pricing.js";
import type { Source } from "../machine/source.js";
import { bankOf, type Dag } from "./dag.js";

/** Lets one wide instruction beat two narrow ones, which need low registers and dead flags. */
export const TIE_BREAK_BYTES = 0.1;

export class Draft {
  readonly instructions: MachineInstruction[] = [];
  /** Its own bytes and those of the nodes and constants that only it needs. Infinity if the CPU lacks a form. */
  bytes = 0;
  /** For a condition: what the flags must say. */
  condition: number = Condition.al;
  /** A node whose result these instructions define too. */
  absorbed: Instruction | null = null;
  /** The name of the rule that is writing. */
  ruleName = "";

  constructor(
    readonly dag: Dag,
    /** The node that the instructions will stand in place of. */
    readonly node: Instruction,
  ) {}

  get isOneNarrowInstruction(): boolean {
    return this.instructions.length === 1 && this.instructions[0].pricing?.untiedBytes === 2;
  }

  /** The register that holds a value. */
  use(value: Value): number {
    const { dag } = this;
    const source = dag.sourceOf(value);
    if (source !== null) return this.load(source, bankOf(value.type));
    this.bytes += dag.shareBytes(value as Local);
    return dag.registerOfLocal(value as Local);
  }

  load(source: Source, bank: number = Bank.core): number {
    this.bytes += this.dag.sourceBytes(source);
    return this.dag.registerFor(source, bank);
  }

  number(value: number): number {
    return this.load(this.dag.values.sources.number(value));
  }

  /** A register whose contents do not matter. */
  anything(): number {
    return this.dag.values.addRegister(Bank.core, this.dag.values.sources.undefined);
  }

  temporary(bank: number = Bank.core): number {
    return this.dag.values.addRegister(bank);
  }

  emit(name: string, ...operands: number[]): MachineInstruction {
    return this.price(this.append(name, operands));
  }

  /** Emits an instruction whose flags are wanted. */
  emitSetting(name: string, ...operands: number[]): MachineInstruction {
    const instruction = this.append(name, operands);
    instruction.flags = "set";
    return this.price(instruction);
  }

  /** Emits into a new register, which it returns. */
  compute(name: string, ...operands: number[]): number {
    const result = this.temporary();
    this.emit(name, result, ...operands);
    return result;
  }

  /** Adds an instruction without pricing it. */
  append(name: string, operands: number[]): MachineInstruction {
    const instruction = new MachineInstruction(opcodeNamed(name), operands);
    instruction.origin = this.node.origin;
    instruction.madeBy = this.ruleName;
    this.instructions.push(instruction);
    return instruction;
  }

  /** Continues with the instructions of a draft made for the same node. */
  include(part: Draft): void {
    for (let at = 0; at < part.instructions.length; at++) this.instructions.push(part.instructions[at]);
    this.bytes += part.bytes;
    this.condition = part.condition;
    this.absorbed ??= part.absorbed;
  }

  private price(instruction: MachineInstruction): MachineInstruction {
    const { opcode, operands } = instruction;
    if (opcode.kind !== "plain") {
      this.bytes += opcode.kind === "copy" ? 0 : 2;
      return instruction;
    }
    instruction.pricing = pricingOf(instruction, this.dag.target);
    const { tiedBytes, untiedBytes } = instruction.pricing;
    if (tiedBytes === untiedBytes) this.bytes += tiedBytes;
    else {
      const first = this.dag.chanceOfDying(operands[1]);
      const chance = opcode.commutes ? Math.max(first, this.dag.chanceOfDying(operands[2])) : first;
      this.bytes += untiedBytes - chance * (untiedBytes - tiedBytes);
    }
    return instruction;
  }
}
