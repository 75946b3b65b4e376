/** Most lines of compiled code repeat an earlier one. This finds such a line without making a string of it. */
const WORD_BYTES = 4;
const MAX_LINE_BYTES = 100;
/** A parser's codes do not tell such characters apart. */
const NOT_ASCII = 0x80808080;

interface Entry<Meaning> {
  readonly codes: DataView;
  readonly start: number;
  readonly end: number;
  readonly meaning: Meaning;
}

function stirred(hash: number): number {
  return Math.imul(hash ^ (hash >> 15), 0x2c1b3c6d);
}

/** It reads four characters at a time; the last word may overlap the one before. */
export class LineCache<Meaning> {
  /** Of the line last looked for, or -1 if that cannot be kept. */
  private hash = -1;
  /** Of two lines with one hash, the later stays. */
  private readonly byHash = new Map<number, Entry<Meaning>>();

  find(codes: DataView, start: number, end: number): Meaning | null {
    this.hash = -1;
    const last = end - WORD_BYTES;
    if (last < start || end - start > MAX_LINE_BYTES) return null;
    const lastWord = codes.getInt32(last, true);
    let hash = end - start;
    let union = lastWord;
    for (let at = start; at < last; at += WORD_BYTES) {
      const word = codes.getInt32(at, true);
      hash = stirred(hash) ^ word;
      union |= word;
    }
    if (union & NOT_ASCII) return null;
    this.hash = (stirred(hash) ^ lastWord) & 0x7fffffff;
    const entry = this.byHash.get(this.hash);
    if (entry === undefined || entry.end - entry.start !== end - start) return null;
    const earlier = entry.codes;
    const shift = entry.start - start;
    for (let at = start; at < last; at += WORD_BYTES) {
      if (codes.getInt32(at, true) !== earlier.getInt32(at + shift, true)) return null;
    }
    return lastWord === earlier.getInt32(last + shift, true) ? entry.meaning : null;
  }

  /** For the line last looked for. */
  keep(codes: DataView, start: number, end: number, meaning: Meaning): void {
    if (this.hash >= 0) this.byHash.set(this.hash, { codes, start, end, meaning });
  }

  clear(): void {
    this.byHash.clear();
  }
}
