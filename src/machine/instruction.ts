/** Machine instructions, before and after allocation. They name an operation; its form is chosen at layout. */
import { type Origin, unknownOrigin } from "../ir/instruction.js";
import type { GlobalValue } from "../ir/module.js";
import { Condition, type FlagEffect } from "../isa/instruction.js";
import { REGISTER_COUNT } from "../target/registers.js";
import type { Convention } from "./convention.js";
import { type Opcode, opcodeNamed } from "./opcode.js";
import type { Pricing } from "./pricing.js";
import type { Slot, Source } from "./source.js";

/** Register numbers from here up are virtual. */
export const FIRST_VIRTUAL = REGISTER_COUNT;
export const ANYWHERE = -1;

/** Inline assembly's text, given the register that each operand ended up in and a name for each successor. */
export type AssemblyText = (registers: readonly number[], nameOf: AssemblyNames) => string;

export interface AssemblyNames {
  ofSource(source: Source): string;
  ofSuccessor(position: number): string;
  /** Different for each statement in the module. */
  readonly uniqueId: number;
}

/** Where values meet code that the allocator does not control: entries, calls, returns and inline assembly. */
export class Boundary {
  /** Core registers destroyed, as a mask. */
  clobbers = 0;
  /** s0-s31 destroyed, as a mask. */
  floatClobbers = 0;
  /** Null in an indirect call, whose last use is the address. */
  callee: GlobalValue | null = null;
  /** What a call's locations and clobbers were taken from. */
  convention: Convention | null = null;
  needsAlignedStack = false;
  stackBytes = 0;
  tail: "never" | "may" | "must" = "never";
  neverReturns = false;
  /** It must stay a call of its own from this frame, as `setjmp` and `nomerge` calls must. */
  isPinned = false;
  text: AssemblyText | null = null;
  /** Inline assembly: the register operands that may only be low, and the results written early, as position masks. */
  lowOperands = 0;
  earlyResults = 0;
  /** Inline assembly: pairs of a result's position and the position of the use that shares its register. */
  ties: readonly (readonly [number, number])[] = [];
  estimatedBytes = 0;
  /** Inline assembly that names lr, and so may expect the return address there. */
  readsLink = false;

  /** By register operand: the register that it must be in, or `ANYWHERE`. */
  constructor(public locations: readonly number[]) {}

  /** Takes on a callee's side of the convention. */
  follow(convention: Convention): this {
    this.convention = convention;
    this.clobbers = convention.clobbers;
    this.floatClobbers = convention.floatClobbers;
    this.needsAlignedStack = convention.needsAlignedStack;
    return this;
  }

  /** A copy with other locations. */
  at(locations: readonly number[]): Boundary {
    const copy = Object.assign(new Boundary(locations), this);
    copy.locations = locations;
    return copy;
  }

  changed(changes: Partial<Boundary>): Boundary {
    return Object.assign(this.at(this.locations), changes);
  }
}

export class MachineInstruction {
  condition: number = Condition.al;
  /** "set" if something reads its flags; the other two follow from liveness (see `assignFlagEffects`). */
  flags: FlagEffect = "either";
  defCount: number;
  useCount: number;
  /** An access through sp whose offset is relative to this slot until the frame is laid out. */
  slot: Slot | null = null;
  /** What a `constant` loads. */
  source: Source | null = null;
  boundary: Boundary | null = null;
  isVolatile = false;
  alignBytes = 0;
  origin: Origin = unknownOrigin;
  madeBy = "";
  pricing: Pricing | null = null;
  /** What `readSet` and `writeSet` give whatever the condition and flag effect; -1 until asked. Operands are then fixed. */
  alwaysRead = -1;
  alwaysWritten = -1;

  constructor(
    public opcode: Opcode,
    /** Registers written, then registers read, then immediates. */
    public operands: number[],
  ) {
    this.defCount = opcode.defCount;
    this.useCount = opcode.useCount;
  }

  get name(): string {
    return this.opcode.name;
  }

  get registerCount(): number {
    return this.defCount + this.useCount;
  }

  /** The same instruction on other operands. */
  with(operands: number[]): MachineInstruction {
    const copy = this.passOn(new MachineInstruction(this.opcode, operands));
    copy.defCount = this.defCount;
    copy.useCount = this.useCount;
    copy.source = this.source;
    copy.boundary = this.boundary;
    copy.pricing = this.pricing;
    return copy;
  }

  /** Another operation doing this one's job, with its predicate, flag effect, memory facts and origin. */
  become(name: string, operands: number[]): MachineInstruction {
    return this.passOn(new MachineInstruction(opcodeNamed(name), operands));
  }

  private passOn(made: MachineInstruction): MachineInstruction {
    made.origin = this.origin;
    made.madeBy = this.madeBy;
    made.condition = this.condition;
    made.flags = this.flags;
    made.slot = this.slot;
    made.isVolatile = this.isVolatile;
    made.alignBytes = this.alignBytes;
    return made;
  }

  /** A new instruction that is there because of this one. */
  beside(name: string, operands: number[], madeBy = this.madeBy): MachineInstruction {
    const made = new MachineInstruction(opcodeNamed(name), operands);
    made.origin = this.origin;
    made.madeBy = madeBy;
    return made;
  }

  /** Whether the two always have the same effect. Inline assembly and pinned calls equal nothing. */
  equals(other: MachineInstruction): boolean {
    const { operands, boundary } = this;
    if (this.opcode !== other.opcode || operands.length !== other.operands.length) return false;
    for (let at = 0; at < operands.length; at++) if (operands[at] !== other.operands[at]) return false;
    if (this.condition !== other.condition || this.slot !== other.slot || this.source !== other.source) return false;
    if (boundary === null || other.boundary === null) return true;
    const isUnique = boundary.isPinned || other.boundary.isPinned;
    // A musttail call has its stack arguments in another place.
    if ((boundary.tail === "must") !== (other.boundary.tail === "must")) return false;
    return !isUnique && boundary.callee === other.boundary.callee && this.defCount === other.defCount;
  }

  /** Takes on the weaker promises of an equal instruction that this one replaces. */
  absorb(other: MachineInstruction): void {
    if (other.flags === "set") this.flags = "set";
    this.isVolatile ||= other.isVolatile;
    this.alignBytes = Math.min(this.alignBytes, other.alignBytes);
    const { boundary } = this;
    if (boundary === null || other.boundary === null || boundary === other.boundary) return;
    this.boundary = boundary.changed({
      tail: other.boundary.tail === "never" ? "never" : boundary.tail,
      neverReturns: boundary.neverReturns && other.boundary.neverReturns,
      stackBytes: Math.max(boundary.stackBytes, other.boundary.stackBytes),
    });
  }
}
