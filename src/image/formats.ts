/** The contents of flash, in the formats that programmers and boot loaders take. */
import IntelHex from "nrf-intel-hex";
import { blockSize, encodeBlock, UF2Flags, uf2Families } from "uf2";
import { InputError } from "../support/errors.js";
import type { Board } from "./board.js";
import type { Image } from "./link.js";

/** Boot loaders write whole pages of this size. */
const UF2_PAGE_BYTES = 256;
const ERASED = 0xff;

export function toIntelHex({ flash, board }: Image): string {
  // The package's declarations call its CommonJS export `default`.
  const MemoryMap = IntelHex as unknown as typeof IntelHex.default;
  return `${new MemoryMap([[board.flash.origin, flash]]).asHexString()}\n`;
}

function uf2FamilyId({ uf2Family, name }: Board): number | null {
  if (uf2Family === undefined) return null;
  const named = uf2Families.find(({ shortName }) => shortName === String(uf2Family).toUpperCase());
  const id = named?.id ?? Number(uf2Family);
  if (id && id === id >>> 0) return id;
  throw new InputError(`unknown UF2 family '${uf2Family}'; give its id, as in "0xe48bff56"`, {
    file: name,
    line: 0,
    column: 0,
  });
}

export function toUf2({ flash, board }: Image): Uint8Array {
  const family = uf2FamilyId(board);
  const totalBlocks = Math.ceil(flash.length / UF2_PAGE_BYTES);
  const file = new Uint8Array(totalBlocks * blockSize);
  for (let blockNumber = 0; blockNumber < totalBlocks; blockNumber++) {
    const offsetBytes = blockNumber * UF2_PAGE_BYTES;
    const payload = new Uint8Array(UF2_PAGE_BYTES).fill(ERASED);
    payload.set(flash.subarray(offsetBytes, offsetBytes + UF2_PAGE_BYTES));
    const flags = family === null ? 0 : UF2Flags.familyIDPresent;
    const flashAddress = board.flash.origin + offsetBytes;
    const block = { flags, flashAddress, payload, blockNumber, totalBlocks, boardFamily: family ?? 0 };
    file.set(encodeBlock(block), blockNumber * blockSize);
  }
  return file;
}
