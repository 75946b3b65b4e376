/** Most lines of compiled code repeat an earlier one. This finds such a line without making a string of it. */
const NEWLINE = 10;
const NOT_ASCII = 128;
const MAX_CHARACTERS = 100;
/** Keeps every step of the hash a small integer. */
const HASH_MASK = 0x1ffffff;

interface Entry<Meaning> {
  readonly codes: Uint8Array;
  readonly start: number;
  readonly meaning: Meaning;
}

export class LineCache<Meaning> {
  /** Just past the line last looked for, or -1 if it cannot be kept. */
  lineEnd = -1;
  private hash = 0;
  /** Of two lines with one hash, the later stays. */
  private readonly byHash = new Map<number, Entry<Meaning>>();

  /** `codes` are a parser's. */
  find(codes: Uint8Array, start: number): Meaning | null {
    this.lineEnd = -1;
    let hash = 0;
    let last = start;
    for (let code = codes[last]; code !== NEWLINE; code = codes[++last]) {
      if (code >= NOT_ASCII || last - start === MAX_CHARACTERS) return null;
      hash = (hash * 61 + code) & HASH_MASK;
    }
    this.lineEnd = last + 1;
    this.hash = hash;
    const entry = this.byHash.get(hash);
    if (entry === undefined) return null;
    const earlier = entry.codes;
    for (let at = start, there = entry.start; at <= last; at++) if (codes[at] !== earlier[there++]) return null;
    return entry.meaning;
  }

  /** For the line last looked for. */
  keep(codes: Uint8Array, start: number, meaning: Meaning): void {
    this.byHash.set(this.hash, { codes, start, meaning });
  }

  clear(): void {
    this.byHash.clear();
  }
}
