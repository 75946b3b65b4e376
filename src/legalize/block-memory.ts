/** memcpy, memmove and memset: a few loads and stores where those are smaller than the call, and otherwise the call. */
import { wordConstant } from "../ir/constants.js";
import type { Value } from "../ir/instruction.js";
import { i8, type Type, voidType } from "../ir/types.js";
import { type Emitter, zeroWord } from "./emitter.js";
import { loadPiece, Place, pieceType, storePiece } from "./memory.js";
import { callRuntime, type Effects, mayCall } from "./runtime.js";
import { fromWord } from "./scalar.js";

/** A call takes about ten bytes with its arguments; a copied piece takes four, and a filled one two. */
const MAX_COPIED_PIECES = 2;
const MAX_FILLED_PIECES = 4;
/** Whole aligned words often become `ldm` and `stm`. */
const MAX_COPIED_WORDS = 3;

interface Piece {
  readonly type: Type;
  readonly offsetBytes: number;
}

/** Null if the length is not constant or needs more than `limit` accesses. */
function piecesOf(emitter: Emitter, length: Value, alignBytes: number, limit: number): Piece[] | null {
  if (length.kind !== "integer") return null;
  const sizeBytes = length.word >>> 0;
  const pieces: Piece[] = [];
  for (let offsetBytes = 0; offsetBytes < sizeBytes; offsetBytes += pieces[pieces.length - 1].type.sizeBytes) {
    if (pieces.length === limit) return null;
    pieces.push({ type: pieceType(emitter, alignBytes, sizeBytes - offsetBytes), offsetBytes });
  }
  return pieces;
}

/** Visits each offset below `length`, from the top if `downwards` holds. */
function forEachByte(emitter: Emitter, length: Value, downwards: Value | null, visit: (offset: Value) => void): void {
  emitter.when(emitter.test("ne", length, 0), () => {
    emitter.loop([zeroWord], ([done]) => {
      const next = emitter.word("add", done, 1);
      visit(downwards === null ? done : emitter.choose(downwards, emitter.word("sub", length, next), done));
      return [[next], emitter.test("ne", next, length)];
    });
    return [];
  });
}

function byteAt(emitter: Emitter, { address, flags }: Place, offset: Value): Place {
  return new Place(emitter.word("add", address, offset), 1, flags);
}

function callHelper(
  emitter: Emitter,
  name: string,
  alignBytes: number,
  words: readonly Value[],
  effects: Effects,
): void {
  callRuntime(emitter, `__aeabi_${name}${alignBytes >= 4 ? "4" : ""}`, voidType, words.map(fromWord), effects);
}

/** With no `effects`, nothing may be called. */
export function copyBytes(
  emitter: Emitter,
  name: "memcpy" | "memmove",
  [to, from]: readonly [Place, Place],
  length: Value,
  effects: Effects | null,
): void {
  const alignBytes = Math.min(to.alignBytes, from.alignBytes);
  const isInWords = alignBytes >= 4 && length.kind === "integer" && length.word % 4 === 0;
  const pieces = piecesOf(emitter, length, alignBytes, isInWords ? MAX_COPIED_WORDS : MAX_COPIED_PIECES);
  if (pieces !== null) {
    const values = pieces.map(({ type, offsetBytes }) => loadPiece(emitter, from.at(emitter, offsetBytes), type));
    for (const [position, { type, offsetBytes }] of pieces.entries()) {
      storePiece(emitter, to.at(emitter, offsetBytes), type, values[position]);
    }
  } else if (effects !== null && mayCall(emitter, name)) {
    callHelper(emitter, name, alignBytes, [to.address, from.address, length], effects);
  } else {
    const downwards = name === "memmove" ? emitter.test("ugt", to.address, from.address) : null;
    forEachByte(emitter, length, downwards, (offset) => {
      storePiece(emitter, byteAt(emitter, to, offset), i8, loadPiece(emitter, byteAt(emitter, from, offset), i8));
    });
  }
}

/** With no `effects`, nothing may be called. */
export function fillBytes(emitter: Emitter, to: Place, byte: Value, length: Value, effects: Effects | null): void {
  const isKnown = byte.kind === "integer";
  const pieces = piecesOf(emitter, length, isKnown ? to.alignBytes : 1, MAX_FILLED_PIECES);
  if (pieces !== null && (isKnown || pieces.every(({ type }) => type === i8))) {
    // One register serves every piece.
    const pattern = isKnown && pieces[0]?.type !== i8 ? wordConstant(Math.imul(byte.word & 0xff, 0x01010101)) : byte;
    for (const { type, offsetBytes } of pieces) storePiece(emitter, to.at(emitter, offsetBytes), type, pattern);
  } else if (effects === null || !mayCall(emitter, "memset")) {
    forEachByte(emitter, length, null, (offset) => storePiece(emitter, byteAt(emitter, to, offset), i8, byte));
  } else if (byte === zeroWord) callHelper(emitter, "memclr", to.alignBytes, [to.address, length], effects);
  else callHelper(emitter, "memset", to.alignBytes, [to.address, length, byte], effects);
}
