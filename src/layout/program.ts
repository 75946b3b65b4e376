/**
 * A program before layout: sections of items that refer to each other by symbol. The compiler and the assembler both
 * build one, and one engine places, relaxes and encodes it.
 */
import type { Origin } from "../ir/instruction.js";
import type { Instruction } from "../isa/instruction.js";

/** A symbol or label. One with no name is a label that never reaches the symbol table. */
export class Label {
  binding: "local" | "global" | "weak" = "local";
  type: "none" | "function" | "object" | "tls" = "none";
  visibility: "default" | "hidden" | "protected" = "default";

  constructor(readonly name = "") {}
}

export interface Reference {
  readonly label: Label;
  readonly addend: number;
}

/** A word in a literal pool: a number, an address (with the Thumb bit if `thumb` or a function), or a TLS offset. */
export interface Literal {
  readonly label: Label | null;
  readonly addend: number;
  readonly kind: "plain" | "thumb" | "thread-offset";
}

/** What the inspector and the debug information say about an item. */
export interface Provenance {
  readonly origin: Origin;
  /** The rule or pass that made it. */
  readonly madeBy: string;
}

/** What the compiler emits for a function. Layout turns the kinds that depend on distance into instructions. */
export type CodeItem = { readonly provenance: Provenance | null } & (
  | { readonly kind: "label"; readonly label: Label }
  /** `reference` supplies the label operand of `bl`, or of `b` inside an IT block, or the immediate of movw or movt. */
  | { readonly kind: "instruction"; readonly instruction: Instruction; readonly reference: Reference | null }
  /** To a label in the same section. Keeps the flags. Out of reach on Armv6-M it becomes `bl`, so lr must be saved. */
  | { readonly kind: "jump"; readonly condition: number; readonly target: Label }
  /** cbz or cbnz where they exist and reach; otherwise a compare and a jump. The flags are dead after it. */
  | { readonly kind: "jump-if-zero"; readonly register: number; readonly whenZero: boolean; readonly target: Label }
  /** The index is in range. The flags, and without Thumb-2 the index register, may be destroyed. */
  | { readonly kind: "table-jump"; readonly register: number; readonly targets: readonly Label[] }
  /**
   * To any function, with lr live and no stack arguments. It vanishes if the callee comes next. Out of reach on
   * Armv6-M it becomes `push {spare, lr}; bl; pop {spare, pc}`, where `spareRegister` holds no result.
   */
  | { readonly kind: "tail-call"; readonly target: Label; readonly spareRegister: number }
  /** Loads a core or float register from a pool, or by adr if that is smaller. A double takes two words. Keeps the flags. */
  | { readonly kind: "literal"; readonly register: number; readonly words: readonly Literal[] }
  /** Inline assembly with its operands filled in. Nothing may be put inside it. */
  | { readonly kind: "assembly"; readonly text: string }
);

/** A compiled function or shared fragment: placed as a whole, though pools may be put inside it. */
export interface CodeUnit {
  readonly label: Label;
  readonly items: CodeItem[];
}
