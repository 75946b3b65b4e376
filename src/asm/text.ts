/** The values of string, character and number tokens. */
import { InputError } from "../support/errors.js";

const escapedCodes: Readonly<Record<string, number>> = { b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };

const hexadecimalEscape = /[xX][\da-fA-F]+/y;

function escapedCode(character: string): number {
  return character >= "0" && character <= "7"
    ? Number(character)
    : (escapedCodes[character] ?? character.charCodeAt(0));
}

function unescaped(text: string, lastDigit: number): string {
  let result = "";
  let done = 0;
  for (let slash = text.indexOf("\\"); slash >= 0 && slash < text.length - 1; slash = text.indexOf("\\", done)) {
    if (done < slash) result += text.slice(done, slash);
    let code = 0;
    const end = Math.min(slash + 4, text.length);
    for (done = slash + 1; done < end; done++) {
      const digit = text.charCodeAt(done) - 48;
      if (digit < 0 || digit > lastDigit) break;
      code = code * 8 + digit;
    }
    if (done === slash + 1) {
      hexadecimalEscape.lastIndex = done;
      const sequence = hexadecimalEscape.exec(text)?.[0] ?? text[done];
      code = sequence.length > 1 ? Number.parseInt(sequence.slice(1).slice(-2), 16) : escapedCode(sequence);
      done += sequence.length;
    }
    result += String.fromCharCode(code & 0xff);
  }
  return result + text.slice(done);
}

/** A string token's bytes, one to a character, with text as UTF-8. GNU as takes 8 and 9 for octal digits in an escape. */
export function stringBytes(token: string, isGnu = false): string {
  let text = token.slice(1, -1);
  if (/[^\0-\x7f]/.test(text)) {
    if (text.includes("\ufffd")) {
      throw new InputError(
        "this string is not UTF-8; save the file as UTF-8, or write the bytes as escapes such as \\xb5",
      );
    }
    text = Buffer.from(text).toString("latin1");
  }
  return unescaped(text, isGnu ? 9 : 7);
}

export function stringText(token: string): string {
  return Buffer.from(stringBytes(token), "latin1").toString();
}

/** For names, which may be written bare or in quotes. */
export function unquoted(token: string): string {
  return token.charCodeAt(0) === 34 ? stringText(token) : token;
}

export function characterValue(token: string): bigint {
  return BigInt(token[1] === "\\" && token.length > 2 ? escapedCode(token[2]) : token.charCodeAt(1));
}

/** As a signed 64-bit number. A leading 0 means octal. */
export function numberValue(token: string): bigint {
  const isOctal = token.length > 1 && token[0] === "0" && token[1] <= "9";
  if (token.length < 16 && !isOctal) return BigInt(Number(token));
  if (isOctal && /[89]/.test(token))
    throw new InputError(`${token} starts with 0, so it is octal, but has an 8 or a 9`);
  const value = token.length > 100 ? -1n : BigInt(isOctal ? `0o${token}` : token);
  if (value >> 64n !== 0n) throw new InputError("this number does not fit in 64 bits");
  return BigInt.asIntN(64, value);
}

export function signedValue(token: string): bigint {
  return token[0] === "-" ? BigInt.asIntN(64, -numberValue(token.slice(1))) : numberValue(token);
}

export function floatBits(value: number, sizeBytes: number): bigint {
  const view = new DataView(new ArrayBuffer(8));
  if (sizeBytes === 8) view.setFloat64(0, value);
  else view.setFloat32(4, value);
  return view.getBigUint64(0);
}
