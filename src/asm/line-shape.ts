/**
 * A line's shape is its text with a hole for each register, number and symbol, and without its comment. Lines of one
 * shape parse alike. Whatever might change that stays text: the first word, `pc`, a shift's name, zero, an octal number.
 */
import { PC } from "../target/registers.js";
import { registerKind } from "./instructions/bind.js";
import { standardRegisters } from "./symbols.js";
import { MAX_TEXT_BYTES } from "./text-table.js";

const NO_HOLE = 0;
const NUMBER_HOLE = 4;
const SYMBOL_HOLE = 5;
const TAB = 9;
const NEWLINE = 10;
const SPACE = 32;
const QUOTE = 34;
const DOLLAR = 36;
const PERCENT = 37;
const STAR = 42;
const SLASH = 47;
const ZERO = 48;
const COLON = 58;
const AT_SIGN = 64;
const LETTER_X = 120;
const LOWER_CASE_BITS = 0x20202020;

/** In `characterKinds`, a digit in base 36 has its value. */
const OTHER_NAME_CHARACTER = 36;
const PUNCTUATION = 37;
/** What follows one of these may be a string, a comment, a macro's parameter or another statement. */
const STOP = 38;

export const MAX_NUMBER = 0x7fffffff;

/** These stand in a shape for its holes. `scan` has plain constants for them, which are quicker to read. */
export const Hole = { core: 1, single: 2, double: 3, number: NUMBER_HOLE, symbol: SYMBOL_HOLE } as const;

const characterKinds = Uint8Array.from({ length: 256 }, (_, code) => {
  const character = String.fromCharCode(code);
  if (/[\w.$]/.test(character)) return /[_.$]/.test(character) ? OTHER_NAME_CHARACTER : Number.parseInt(character, 36);
  return /[\t\r -~]/.test(character) && !/["'\\;@]/.test(character) ? PUNCTUATION : STOP;
});

/** Words of up to four characters that are no symbols, packed, each with its kind of hole and above that its register. */
function reservedWords(): Map<number, number> {
  const words = new Map<number, number>();
  const add = (word: string, meaning: number): void => {
    let packed = 0;
    for (let index = 0; index < word.length; index++) packed = (packed << 8) | word.charCodeAt(index);
    words.set(packed | LOWER_CASE_BITS, meaning);
  };
  standardRegisters().forEach((register, name) => {
    const kind = register === PC ? null : registerKind(register);
    add(name, kind ? (register << 8) | Hole[kind] : NO_HOLE);
  });
  for (const word of [".", ".req", "lsl", "asl", "lsr", "asr", "ror"]) add(word, NO_HOLE);
  return words;
}

export class LineShape {
  /** Its first `length` bytes are the shape. */
  readonly codes: DataView;
  length = 0;
  /** Where the text that it was made from ends. */
  end = 0;
  /** If not, the statement goes on after `end`. */
  isWhole = false;
  holeCount = 0;
  /** Whether the first hole is a register's. */
  startsWithRegister = false;
  readonly kinds = new Uint8Array(MAX_TEXT_BYTES);
  /** Of registers and numbers. */
  readonly values = new Int32Array(MAX_TEXT_BYTES);
  readonly starts = new Int32Array(MAX_TEXT_BYTES);
  readonly ends = new Int32Array(MAX_TEXT_BYTES);
  private readonly bytes = new Uint8Array(MAX_TEXT_BYTES + 8);
  private readonly reserved = reservedWords();

  constructor() {
    this.codes = new DataView(this.bytes.buffer);
  }

  /** The line must end within `MAX_TEXT_BYTES`. `context` is a byte to start with. Returns false if it has no shape. */
  scan(codes: Uint8Array, lineStart: number, context: number): boolean {
    const { bytes, kinds, values, starts, ends, reserved } = this;
    bytes[0] = context;
    let length = 1;
    let count = 0;
    let hasSymbol = false;
    let at = lineStart;
    let code = codes[at];
    for (; code === TAB || code === SPACE; code = codes[++at]) bytes[length++] = code;
    const firstWord = at;
    this.isWhole = code === AT_SIGN;
    if (characterKinds[code] >= PUNCTUATION) return false;
    for (let first = characterKinds[code]; first !== STOP; first = characterKinds[code]) {
      if (first === PUNCTUATION) {
        const next = codes[at + 1];
        if ((next === SLASH || next === STAR) && code === SLASH) break;
        bytes[length++] = code;
        code = next;
        at++;
        continue;
      }
      let start = at;
      let packed = 0;
      do {
        packed = (packed << 8) | code;
        code = codes[++at];
      } while (characterKinds[code] < PUNCTUATION);
      let kind = NO_HOLE;
      let value = 0;
      if (first < 10) {
        value = start === firstWord ? 0 : numberIn(codes, start, at);
        if (value > 0) kind = NUMBER_HOLE;
      } else if (start === firstWord ? code === COLON : codes[start - 1] !== PERCENT) {
        const meaning = at - start > 4 ? undefined : reserved.get(packed | LOWER_CASE_BITS);
        if (meaning !== undefined) {
          kind = meaning & 0xff;
          value = meaning >> 8;
        } else if (codes[start] !== DOLLAR) kind = SYMBOL_HOLE;
      }
      if (kind === NO_HOLE) {
        while (start < at) bytes[length++] = codes[start++];
        continue;
      }
      if (kind === SYMBOL_HOLE) hasSymbol = true;
      bytes[length++] = kind;
      kinds[count] = kind;
      values[count] = value;
      starts[count] = start;
      ends[count++] = at;
    }
    this.isWhole = code === NEWLINE || code === AT_SIGN || (code === SLASH && codes[at + 1] === SLASH);
    this.end = at;
    bytes[length++] = this.isWhole ? NEWLINE : code;
    this.startsWithRegister = count > 0 && kinds[0] !== NUMBER_HOLE && kinds[0] !== SYMBOL_HOLE;
    // An instruction that names a label is prepared for its one register.
    if (hasSymbol && this.startsWithRegister) bytes[length++] = values[0];
    this.length = length;
    this.holeCount = count;
    // Straight after the first word, a comment may hide the `=` or `:` that says what it is.
    return this.isWhole || count > 0 || code === QUOTE;
  }

  /** The hole that starts there, or -1. */
  holeAt(start: number): number {
    return this.holeCount === 0 ? -1 : this.starts.lastIndexOf(start, this.holeCount - 1);
  }
}

/** 0 unless it is decimal or hexadecimal, and fits in 31 bits. */
function numberIn(codes: Uint8Array, start: number, end: number): number {
  const base = codes[start] === ZERO ? 16 : 10;
  if (base === 16 && codes[start + 1] !== LETTER_X) return 0;
  let value = 0;
  for (let at = base === 16 ? start + 2 : start; at < end; at++) {
    const digit = characterKinds[codes[at]];
    if (digit >= base || value > (MAX_NUMBER - digit) / base) return 0;
    value = value * base + digit;
  }
  return value;
}
