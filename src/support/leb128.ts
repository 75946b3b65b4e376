/** Padded with continuation bytes to at least `leastBytes`. */
export function encodeLeb128(value: bigint, signed: boolean, leastBytes = 1): number[] {
  const bytes: number[] = [];
  let rest = signed ? BigInt.asIntN(64, value) : BigInt.asUintN(64, value);
  for (;;) {
    const low = Number(rest & 0x7fn);
    rest >>= 7n;
    const isComplete = rest === (signed && low & 0x40 ? -1n : 0n);
    if (isComplete && bytes.length + 1 >= leastBytes) return [...bytes, low];
    bytes.push(low | 0x80);
  }
}
