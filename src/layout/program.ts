/**
 * A program before layout: sections of items that refer to each other by symbol. The compiler and the assembler both
 * build one, and one engine places, relaxes and encodes it.
 */
import { SectionFlag, SectionType } from "../elf/constants.js";
import type { Origin } from "../ir/instruction.js";
import type { Instruction } from "../isa/instruction.js";
import type { Target } from "../target/target.js";
import type { Mark } from "./passages.js";
import type { Position } from "./pieces.js";

/** What an assembler knows of a label's value before layout. */
export interface Definition {
  /** The symbols that it belongs with. */
  readonly owner: object;
  /** The stretch of output that `offset` counts from: 0 for a constant, and -1 until the position is known. */
  readonly run: number;
  readonly offset: bigint | number;
  readonly isAssigned: boolean;
  /** Whether any expression may hold the label, and so needs it to keep its value. */
  readonly isHeld: boolean;
}

/**
 * A symbol or label. A local one with no name, or a name that starts with `.L`, stays out of the symbol table. One that
 * nothing defines is an undefined symbol, whatever its binding. A function's address has the Thumb bit.
 */
export class Label {
  binding: "local" | "global" | "weak" = "local";
  type: "none" | "function" | "object" | "tls" = "none";
  visibility: "default" | "hidden" | "protected" = "default";
  // Notes of the last assembler and the last layout to define the label. Maps of them cost a tenth of assembling.
  definition: Definition | null = null;
  place: Position | null = null;
  placedBy: object | null = null;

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
  /** Control never gets here, as after a call that does not return, so a pool can follow for nothing. */
  | { readonly kind: "barrier" }
  /** Inline assembly with its operands filled in. Nothing may be put inside it. */
  | { readonly kind: "assembly"; readonly text: string }
);

/** A compiled function or shared fragment: placed as a whole, though pools may be put inside it. */
export interface CodeUnit {
  /** Names the unit's start. */
  readonly label: Label;
  readonly items: CodeItem[];
}

// biome-ignore format: a table
export type Operator =
  | "+" | "-" | "*" | "/" | "%" | "<<" | ">>" | "&" | "|" | "^" | "==" | "!=" | "<" | "<=" | ">" | ">=" | "&&" | "||";

/** In 64-bit arithmetic, as in GNU as: a true comparison is -1, and a true `&&` or `||` is 1. For `.`, place a label. */
export type Expression = bigint | Label | Operation;

export interface Operation {
  readonly operator: Operator;
  readonly left: Expression;
  readonly right: Expression;
}

/** An operand that is known only after layout or linking. */
export interface SymbolicOperand {
  /** In the instruction's operands, which hold a placeholder there. */
  readonly position: number;
  readonly expression: Expression;
  /**
   * "label" is an address that the instruction reaches from the pc (a branch, adr or a `.lit` load), and "value" is an
   * immediate. The rest are parts of an address, as in `:lower16:`.
   */
  readonly use: "label" | "value" | "lower16" | "upper16" | "lower0_7" | "lower8_15" | "upper0_7" | "upper8_15";
}

/** What assembly text and data are made of. A fault in one is an `InputError` at its origin. */
export type SourceItem = { readonly provenance: Provenance | null } & (
  | { readonly kind: "label"; readonly label: Label }
  /** An instruction as someone wrote it. It takes its smallest encoding that fits, and never becomes several. */
  | {
      readonly kind: "statement";
      readonly instruction: Instruction;
      readonly operand: SymbolicOperand | null;
      readonly target: Target;
    }
  /** `ldr r, =value` or `vldr`: `instruction` is the `.lit` load, whose last operand is a placeholder. */
  | {
      readonly kind: "pool-load";
      readonly instruction: Instruction;
      readonly value: Expression;
      readonly sizeBytes: 4 | 8;
      readonly target: Target;
    }
  /** `.ltorg`. Every section ends with an implied one. */
  | { readonly kind: "pool" }
  /** Only those from `start` to `end`. */
  | {
      readonly kind: "bytes";
      readonly bytes: Uint8Array;
      readonly start: number;
      readonly end: number;
      readonly isCode: boolean;
    }
  /** Bytes with labels and instructions between them. Only for sections with no compiled code. */
  | {
      readonly kind: "passage";
      readonly bytes: Uint8Array;
      readonly start: number;
      readonly end: number;
      readonly isCode: boolean;
      readonly marks: readonly Mark[];
    }
  /** `count` little-endian copies of `value`. */
  | { readonly kind: "fill"; readonly count: Expression; readonly unitBytes: number; readonly value: bigint }
  /** With no `fillByte`, code is padded with nops. It does nothing if it would take more than `limitBytes`. */
  | {
      readonly kind: "align";
      readonly alignBytes: number;
      readonly fillByte: number | null;
      readonly limitBytes: number;
      /** Pad with `nop.w` where possible, as GNU as does. */
      readonly wideNops?: boolean;
    }
  /** `.org`: pads up to an offset in the section. */
  | { readonly kind: "advance"; readonly offset: Expression; readonly fillByte: number }
  /** 1, 2, 4 or 8 bytes. `relocationType` is 0 unless the text chooses one, as in `(target1)`. */
  | { readonly kind: "value"; readonly value: Expression; readonly sizeBytes: number; readonly relocationType: number }
  | { readonly kind: "leb128"; readonly value: Expression; readonly signed: boolean }
  /** `.reloc`. It takes no room. */
  | { readonly kind: "relocation"; readonly at: Expression; readonly type: number; readonly target: Expression | null }
);

export function bytesItem(bytes: Uint8Array, isCode: boolean, provenance: Provenance | null): SourceItem {
  return { kind: "bytes", bytes, start: 0, end: bytes.length, isCode, provenance };
}

export interface PlacedUnit {
  readonly unit: CodeUnit;
  readonly alignBytes: number;
  /** No other unit with this property may have the same address. */
  readonly hasSignificantAddress: boolean;
  /** Gets nothing that trades time for bytes. */
  readonly isHot: boolean;
}

/** A part of an object that depends on addresses. */
export interface Fixup {
  readonly offsetBytes: number;
  readonly sizeBytes: number;
  readonly value: Expression;
}

/** A small constant that goes into a literal pool itself, so that `adr` replaces the load of its address. */
export interface PooledObject {
  readonly label: Label;
  readonly bytes: Uint8Array;
  /** In order of offset. */
  readonly fixups: readonly Fixup[];
}

/** All the compiled code of a section, whose last item it is. */
export interface CompiledCode {
  readonly kind: "compiled";
  readonly units: readonly PlacedUnit[];
  /** What each "assembly" item stands for. */
  readonly expansions: ReadonlyMap<CodeItem, readonly SourceItem[]>;
  /** Each is loaded by a "literal" item of these units. */
  readonly objects: readonly PooledObject[];
  isEnabled(lever: Lever): boolean;
}

/** The optional parts of layout, by the names that `--disable` takes. */
// biome-ignore format: a list
export const levers = [
  "order-functions", "hop-branches", "turn-branches", "share-dispatch", "prune-pools", "pool-objects", "merge-constants",
  "order-data",
] as const;
export type Lever = (typeof levers)[number];

/** On Armv6-M, a jump within a unit may become `bl` only if the unit's instructions take more than this. */
export const FAR_JUMP_THRESHOLD_BYTES = 1900;

export type Item = SourceItem | CompiledCode;

/** Sections that the linker keeps or drops together. */
export interface Group {
  readonly signature: Label;
  readonly isComdat: boolean;
}

export class Section {
  /** Raised by layout to what the items need. */
  alignBytes = 1;
  /** For `SectionFlag.merge`. */
  entryBytes = 0;
  /** For `SectionFlag.linkOrder`: a label in the section that this one goes with. */
  linkedTo: Label | null = null;
  readonly items: Item[] = [];

  constructor(
    readonly name: string,
    /** A `SectionType`. */
    public type: number,
    /** A set of `SectionFlag` bits; `group` is added on writing. */
    public flags: number,
    readonly group: Group | null,
  ) {}
}

export interface SectionChoice {
  /** By default, what the name implies. Both are ignored if the section exists. */
  readonly type?: number;
  readonly flags?: number;
  readonly group?: Group | null;
  /** Tells apart sections of one name and group. */
  readonly unique?: string;
}

const { write, alloc, execute, tls } = SectionFlag;
const conventionalSections: readonly (readonly [string, number, number])[] = [
  [".text", SectionType.progbits, alloc | execute],
  [".init", SectionType.progbits, alloc | execute],
  [".fini", SectionType.progbits, alloc | execute],
  [".rodata", SectionType.progbits, alloc],
  [".data", SectionType.progbits, alloc | write],
  [".bss", SectionType.nobits, alloc | write],
  [".noinit", SectionType.nobits, alloc | write],
  [".tdata", SectionType.progbits, alloc | write | tls],
  [".tbss", SectionType.nobits, alloc | write | tls],
  [".init_array", SectionType.initArray, alloc | write],
  [".fini_array", SectionType.finiArray, alloc | write],
  [".preinit_array", SectionType.preinitArray, alloc | write],
  [".note", SectionType.note, 0],
];

/** The type and flags that a name such as `.bss` or `.text.main` implies. */
export function impliedByName(name: string): { type: number; flags: number } {
  const match = conventionalSections.find(({ 0: stem }) => name.startsWith(stem) && (name[stem.length] ?? ".") === ".");
  return { type: match?.[1] ?? SectionType.progbits, flags: match?.[2] ?? 0 };
}

export class Program {
  /** In order of creation. */
  readonly sections: Section[] = [];
  /** Every label that text can name. Of those that nothing defines, the global and the used ones reach the object. */
  readonly symbols = new Map<string, Label>();
  /** `.set`: labels defined by a value. To assign a name again, put a new label in `symbols`. */
  readonly equates = new Map<Label, Expression>();
  /** `.size`. */
  readonly sizes = new Map<Label, Expression>();
  /** `.comm`. */
  readonly commons = new Map<Label, { readonly sizeBytes: number; readonly alignBytes: number }>();
  /** Build attributes by tag, which override those that follow from `target`. */
  readonly attributes = new Map<number, number | string>();
  /** `.file`. */
  sourceName = "";
  /** Whether the object says where each run of code came from. */
  keepsSpans = true;
  private readonly sectionsByKey = new Map<string, Section>();
  private readonly groups = new Map<string, Group>();

  /** `target` decides the build attributes, and the encodings of compiled code. */
  constructor(public target: Target) {}

  /** Made on first use, as are groups and sections. */
  symbol(name: string): Label {
    let label = this.symbols.get(name);
    if (!label) {
      label = new Label(name);
      this.symbols.set(name, label);
    }
    return label;
  }

  group(signature: string, isComdat = true): Group {
    let group = this.groups.get(signature);
    if (!group) {
      group = { signature: this.symbol(signature), isComdat };
      this.groups.set(signature, group);
    }
    return group;
  }

  section(name: string, choice: SectionChoice = {}): Section {
    const group = choice.group ?? null;
    const key = `${name}\0${group?.signature.name ?? ""}\0${choice.unique ?? ""}`;
    let section = this.sectionsByKey.get(key);
    if (!section) {
      const implied = impliedByName(name);
      section = new Section(name, choice.type ?? implied.type, choice.flags ?? implied.flags, group);
      this.sectionsByKey.set(key, section);
      this.sections.push(section);
    }
    return section;
  }
}

/**
 * Assembles inline or module assembly, starting in `section` and appending to its items. The text may also add to other
 * sections and define symbols. `provenance` is null for module assembly.
 */
export type AssemblyExpander = (
  text: string,
  program: Program,
  section: Section,
  provenance: Provenance | null,
) => void;
