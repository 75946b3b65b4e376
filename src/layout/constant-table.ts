/** Finds the loads of one section that want the same value, and says how else each could get it. */
import { RelocationType } from "../elf/constants.js";
import { sizeBytes } from "../isa/encode.js";
import type { Instruction } from "../isa/instruction.js";
import { D0, S0 } from "../target/registers.js";
import { Feature, has } from "../target/target.js";
import { offsetFrom } from "./addresses.js";
import { setLeader, WIDE_LOAD_REACH_BYTES } from "./loads.js";
import { Constant, instructionOf, Load, type Piece, type PoolWord, type Row, withOperand } from "./pieces.js";
import { LOAD_REACH_BYTES } from "./pool-sites.js";
import type { Label, Literal, Reference, SourceItem } from "./program.js";

/** Below this, 32-bit moves are no larger than 16-bit loads and their entry. */
const LEAST_LOADS_TO_BEAT_MOVES = 3;

function addendOf({ label, addend, kind }: Literal): number {
  return kind === "thumb" && label?.type !== "function" ? addend | 1 : addend | 0;
}

function wordOf(literal: Literal): PoolWord {
  const { label, kind } = literal;
  const value = label ? offsetFrom(label, addendOf(literal)) : BigInt(addendOf(literal));
  return { value, sizeBytes: 4, relocationType: kind === "thread-offset" ? RelocationType.TLS_LE32 : 0 };
}

/** The value of a move that a 16-bit load could replace, or null. */
export function loadableValue({ operation, operands, insideIt, flags }: Instruction): number | null {
  const isMove = operation === "mov.i" || operation === "movw" || operation === "mvn.i";
  if (!isMove || operands[0] >= 8 || insideIt || flags === "set") return null;
  return operation === "mvn.i" ? ~operands[1] : operands[1];
}

export class ConstantTable {
  private readonly byKey = new Map<number | string, Constant>();
  private readonly labelNumbers = new Map<Label, number>();

  constructor(
    private readonly row: Row,
    private readonly prunesPools: boolean,
  ) {}

  /** The constant for the label's plain address, if anything loads it. */
  addressOf(label: Label): Constant | undefined {
    return this.byKey.get(this.keyOf({ label, addend: 0, kind: "plain" }));
  }

  addLiteral(piece: Piece, register: number, words: readonly Literal[]): void {
    const [first] = words;
    const isCore = register < S0;
    // Only a core register can be given an address by adr.
    const key =
      isCore || (words.length === 1 && !first.label) ? this.keyOf(first) : `f${words.map((word) => this.keyOf(word))}`;
    let constant = this.byKey.get(key);
    if (!constant) {
      const isAddress = isCore && first.kind !== "thread-offset";
      constant = this.add(
        words.map(wordOf),
        isAddress && first.label ? { label: first.label, addend: addendOf(first) } : null,
      );
      this.byKey.set(key, constant);
    }
    const operation = isCore ? "ldr.lit" : register < D0 ? "vldr.f32.lit" : "vldr.f64.lit";
    const immediate = isCore && !first.label ? this.moveOf(register, addendOf(first)) : null;
    this.addLoad(piece, constant, instructionOf(operation, [register, 0]), immediate);
  }

  /** `ldr r, =value` in inline assembly. */
  addWritten(piece: Piece, { instruction, value, sizeBytes }: Extract<SourceItem, { kind: "pool-load" }>): void {
    this.addLoad(piece, this.add([{ value, sizeBytes, relocationType: 0 }], null), instruction, null);
  }

  /** Values with few loads go straight to their moves. */
  finish(): void {
    for (const { loads } of this.row.constants) {
      if (loads.length >= LEAST_LOADS_TO_BEAT_MOVES) continue;
      for (const load of loads) if (load.immediate) setLeader(load, false);
    }
  }

  private keyOf(literal: Literal): number | string {
    const { label } = literal;
    if (!label) return addendOf(literal);
    const number = this.labelNumbers.get(label) ?? this.labelNumbers.size;
    this.labelNumbers.set(label, number);
    return `${number}${literal.kind === "thread-offset" ? "@" : "+"}${addendOf(literal)}`;
  }

  private add(words: readonly PoolWord[], address: Reference | null): Constant {
    const constant = new Constant(words, words.length * words[0].sizeBytes, address);
    this.row.constants.push(constant);
    return constant;
  }

  private moveOf(register: number, value: number): Instruction | null {
    const { target } = this.row;
    if (!this.prunesPools || !has(target, Feature.baseline)) return null;
    const moves = [instructionOf("mov.i", [register, value], 4), instructionOf("mvn.i", [register, ~value], 4)];
    return moves.find((move) => sizeBytes(move, target) === 4) ?? null;
  }

  private addLoad(piece: Piece, constant: Constant, instruction: Instruction, immediate: Instruction | null): void {
    const { target } = this.row;
    const isCore = instruction.operation === "ldr.lit";
    const wideReachBytes = !isCore ? LOAD_REACH_BYTES : has(target, Feature.thumb2) ? WIDE_LOAD_REACH_BYTES : 0;
    const leastBytes = sizeBytes(withOperand(instruction, 1, 0, instruction.widthBytes), target) === 2 ? 2 : 4;
    piece.load = new Load(piece, constant, instruction, leastBytes, wideReachBytes, immediate);
    constant.loads.push(piece.load);
    setLeader(piece.load, true);
  }
}
