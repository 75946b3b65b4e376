/** Names, numbers and strings. Numbers are read in place, since most tokens are numbers and slicing is slow. */
import { MAX_INTEGER_BITS } from "../limits.js";
import type { Reader } from "./reader.js";

/** `%12` is the number 12; `%x` and `%"12"` are strings. */
export type Name = string | number;

const ZERO = 48;
const QUOTE = 34;
const MINUS = 45;
/** A number of this many digits fits in 31 bits. */
const SMALL_DIGITS = 9;
/** A double holds any number of this many digits. */
const EXACT_DIGITS = 15;
const MAX_DIGITS = Math.ceil(MAX_INTEGER_BITS * Math.log10(2)) + 1;

/** -1 if there is anything but digits. */
export function readDigits({ codes, text }: Reader, start: number, end: number): number {
  if (end - start > SMALL_DIGITS) return /^\d+$/.test(text.slice(start, end)) ? Number(text.slice(start, end)) : -1;
  let value = 0;
  for (let at = start; at < end; at++) {
    const digit = codes[at] - ZERO;
    if (digit < 0 || digit > 9) return -1;
    value = value * 10 + digit;
  }
  return value;
}

/** The bytes of a string's contents: `\\` is a backslash, and `\XX` is a byte. */
export function stringBytes(contents: string): Uint8Array {
  const bytes = Buffer.from(contents)
    .toString("latin1")
    .replace(/\\(\\|[0-9a-f]{2})/gi, (_, code) => (code === "\\" ? code : String.fromCharCode(parseInt(code, 16))));
  return new Uint8Array(Buffer.from(bytes, "latin1"));
}

export function stringText(contents: string): string {
  return contents.includes("\\") ? Buffer.from(stringBytes(contents)).toString() : contents;
}

export function readName(reader: Reader, start: number, end: number): Name {
  const { codes, text } = reader;
  if (codes[start] === QUOTE) return stringText(text.slice(start + 1, end - 1));
  const number = readDigits(reader, start, end);
  return number >= 0 && end - start <= EXACT_DIGITS ? number : text.slice(start, end);
}

export function tokenActions(reader: Reader) {
  const afterSigil = (start: number, end: number): Name => readName(reader, start + 1, end);
  const numberAfterSigil = (start: number, end: number): number => readDigits(reader, start + 1, end);
  const longInteger = (start: number, end: number): bigint => {
    if (end - start > MAX_DIGITS) reader.fail(`this number is beyond the limit of ${MAX_INTEGER_BITS} bits`, start);
    return BigInt(reader.text.slice(start, end));
  };
  return {
    localName: afterSigil,
    globalName: afterSigil,
    groupNumber: numberAfterSigil,
    metadataNumber: numberAfterSigil,
    name: (start: number, end: number): Name => readName(reader, start, end),
    count: (start: number, end: number): number => readDigits(reader, start, end),
    /** Escapes are left in. */
    string: (start: number, end: number): string => reader.text.slice(start + 1, end - 1),

    integer(start: number, end: number): number | bigint {
      if (end - start > SMALL_DIGITS) return longInteger(start, end);
      return reader.codes[start] === MINUS ? 0 - readDigits(reader, start + 1, end) : readDigits(reader, start, end);
    },

    /** LLVM takes the highest set bit of an `s0x` number as its sign. */
    hexInteger(start: number, end: number): bigint {
      const value = longInteger(start + 1, end);
      return reader.text[start] === "s" ? BigInt.asIntN(value.toString(2).length, value) : value;
    },
  };
}
