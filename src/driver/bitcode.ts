/**
 * The little that thimble reads of LLVM bitcode itself. clang turns the rest into text, but it overwrites the module's
 * triple with its own, so it must be told the right one. See "LLVM Bitcode File Format".
 */
const MAGIC = [0x42, 0x43, 0xc0, 0xde];
const MODULE_BLOCK = 8;
const TRIPLE_RECORD = 2;
const Entry = { enterBlock: 1, plainRecord: 3 } as const;

export function isBitcode(bytes: Uint8Array): boolean {
  return MAGIC.every((byte, at) => bytes[at] === byte);
}

/** "" if the module has none, or is damaged. */
export function bitcodeTriple(bytes: Uint8Array): string {
  const endBit = bytes.length * 8;
  let bit = MAGIC.length * 8;
  const fixed = (width: number): number => {
    let value = 0;
    for (let at = 0; at < width; at++, bit++) value += ((bytes[Math.floor(bit / 8)] >> (bit % 8)) & 1) * 2 ** at;
    return value;
  };
  const variable = (width: number): number => {
    let value = 0;
    for (let scale = 1; ; scale *= 2 ** (width - 1)) {
      value += fixed(width - 1) * scale;
      if (fixed(1) === 0) return value;
    }
  };
  for (let entryWidth = 2; bit < endBit; ) {
    const entry = fixed(entryWidth);
    if (entry === Entry.enterBlock) {
      const [block, innerWidth] = [variable(8), variable(4)];
      bit = Math.ceil(bit / 32) * 32;
      const lengthWords = fixed(32);
      if (block === MODULE_BLOCK) entryWidth = Math.min(innerWidth, 32);
      else bit += lengthWords * 32;
    } else if (entry === Entry.plainRecord) {
      const code = variable(6);
      const operands: number[] = [];
      for (let count = variable(6); count > 0 && bit < endBit; count--) operands.push(variable(6));
      if (code === TRIPLE_RECORD) return Buffer.from(operands).toString();
    } else {
      break;
    }
  }
  return "";
}
