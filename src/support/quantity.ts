/** 1024, "0x400", "1K" and "1 KiB" are all the same. NaN for anything else. */
export function quantity(value: unknown): number {
  const match = String(value).match(/^(0x[\da-f_]+|\d[\d_]*) *(?:([km])(?:i?b)?)?$/i);
  return match
    ? Number(match[1].replaceAll("_", "")) * 1024 ** (match[2] ? "km".indexOf(match[2].toLowerCase()) + 1 : 0)
    : Number.NaN;
}
