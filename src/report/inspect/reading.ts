/** Everything that follows from one bit pattern, worked out once however often the pattern occurs. */
import { type Decoded, decode } from "../../isa/decode.js";
import { flagsChangedBy } from "../../isa/effects.js";
import { chooseEncoding, encodeAs } from "../../isa/encode.js";
import { type Obstacle, whyWide } from "../../isa/explain.js";
import { hasWidthSuffix, printAs } from "../../isa/print.js";
import { PC } from "../../target/registers.js";
import { Feature, has, type Target } from "../../target/target.js";
import type { BitField, Contents } from "./inspection.js";
import type { Flow } from "./live-flags.js";

export const none: readonly never[] = [];

const hexBytes = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));

/** Several times as fast as `toString(16)`, and every line needs it. */
export function hex(value: number, digits = 1): string {
  const word = value >>> 0;
  const length = Math.max(digits, (35 - Math.clz32(word)) >> 2);
  const low = hexBytes[(word >>> 8) & 255] + hexBytes[word & 255];
  const text = length <= 4 ? low : hexBytes[word >>> 24] + hexBytes[(word >>> 16) & 255] + low;
  return text.length === length ? text : text.slice(text.length - length);
}

export function halfwordsText(bits: number): string {
  return bits > 0xffff ? `${hex(bits >>> 16)} ${hex(bits & 0xffff, 4)}` : hex(bits, 4);
}

export class Reading {
  /** What the last operand is if it is measured from the pc. */
  readonly reaches: "branch-target" | "literal-target" | null;
  /** The last operand. */
  readonly distance: number;
  /** Whether it says nothing of what other bytes are, as most do. */
  readonly isSelfContained: boolean;
  /** Kept here by those who work them out: the line where its place makes no difference, and the flow of flags. */
  plainContents: Contents | null = null;
  flow: Flow | null = null;
  isRepeated = false;
  private obstacles: readonly Obstacle[] | null = null;
  /** What comes before the last operand. */
  private head = "";

  constructor(
    /** Counts the readings of one run from 0. */
    readonly index: number,
    readonly bits: number,
    readonly decoded: Decoded,
    private readonly target: Target,
  ) {
    const { encoding, instruction } = decoded;
    const last = instruction.operands.length - 1;
    const kind = last < 0 ? null : encoding.operation.operands[last].kind;
    this.reaches = kind === "branch-target" || kind === "literal-target" ? kind : null;
    this.distance = last < 0 ? 0 : instruction.operands[last];
    this.isSelfContained =
      !this.reaches && instruction.operation !== "it" && (last < 0 || instruction.operands[0] !== PC);
  }

  /** The address or offset that the instruction reaches from its own. */
  destination(position: number): number {
    return (this.reaches === "literal-target" ? (position + 4) & ~3 : position + 4) + this.distance;
  }

  /** Supposing that the flags must be just as this encoding leaves them. */
  whyWide(): readonly Obstacle[] {
    this.obstacles ??= whyWide(this.decoded.instruction, this.target);
    return this.obstacles;
  }

  /** The flags that the instruction keeps and its closest narrow form would set. */
  flagsInTheWay(): number {
    const { instruction, encoding } = this.decoded;
    if (instruction.flags === "set" || this.whyWide().at(-1)?.reason !== "live flags") return 0;
    return flagsChangedBy({ ...instruction, operation: encoding.narrowedBy ?? instruction.operation });
  }

  /** `symbol` stands in for the last operand. */
  text(symbol = ""): string {
    const { encoding, instruction } = this.decoded;
    if (symbol === "") return printAs(encoding, instruction);
    if (!this.isRepeated) return printAs(encoding, instruction, symbol);
    this.head ||= printAs(encoding, instruction, "?").slice(0, -1);
    return this.head + symbol;
  }

  /** False where other bits have the same text, as for `adds r0, r0, #1` or an offset of minus zero. */
  reassembles(): boolean {
    const { encoding, instruction } = this.decoded;
    // Without Thumb-2, assemblers write `nop` as `mov r8, r8`.
    if (instruction.operation === "nop" && !has(this.target, Feature.thumb2)) return false;
    const asWritten = { ...instruction, widthBytes: hasWidthSuffix(encoding) ? 4 : 0 };
    const chosen = chooseEncoding(asWritten, this.target);
    return chosen !== null && encodeAs(chosen, asWritten) === this.bits;
  }

  fields(): BitField[] {
    const { fields, bytes } = this.decoded.encoding;
    const digits = this.bits.toString(2).padStart(bytes * 8, "0");
    const merged: BitField[] = [];
    for (const { name, lowBit, width } of fields) {
      const earlier = name === "" && merged.at(-1)?.name === "" ? merged.pop()?.bits : "";
      merged.push({ name, bits: earlier + digits.slice(digits.length - lowBit - width, digits.length - lowBit) });
    }
    return merged;
  }
}

export class Reader {
  private readonly byCondition: Map<number, Reading | null>[] = [];

  /** Readers of one run share `count`. */
  constructor(
    readonly target: Target,
    private readonly count = { readings: 0 },
  ) {}

  /** `itCondition` is -1 outside an IT block. */
  read(bits: number, itCondition: number): Reading | null {
    this.byCondition[itCondition + 1] ??= new Map();
    const known = this.byCondition[itCondition + 1];
    let reading = known.get(bits | 0);
    if (reading === undefined) {
      const decoded = decode(bits, this.target, itCondition);
      reading = decoded && new Reading(this.count.readings++, bits, decoded, this.target);
      known.set(bits | 0, reading);
    } else if (reading) reading.isRepeated = true;
    return reading;
  }
}
