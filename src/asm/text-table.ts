/** Meanings by text, found without making a string. It may forget some, and forgets all when it is full. */
const HASH_MULTIPLIER = 0x2c1b3c6d;
/** When so many slots in a row are taken, the last is given up. */
const MAX_PROBES = 4;
/** A parser's codes do not tell the characters beyond ASCII apart. */
const NOT_ASCII_BITS = 0x80808080 | 0;
/** Entries start at even words, so that a slot of 16 bits can tell where. */
const CAPACITY_WORDS = 1 << 17;

export const MAX_TEXT_BYTES = 250;

export class TextTable<Meaning> {
  /** A search waits mostly for these to come from memory, so they are small. 0 is none. */
  private readonly slots: Uint16Array;
  /**
   * End to end: a word with the length of a text and the number of its meaning, then the text. The text last looked for
   * follows them.
   */
  private readonly entries = new Int32Array(CAPACITY_WORDS + MAX_TEXT_BYTES);
  private nextEntry = 2;
  private meanings: (Meaning | null)[] = [null];
  /** Where the text last looked for would go, or -1 if it cannot be kept. */
  private vacancy = -1;

  constructor(private readonly slotBits: number) {
    this.slots = new Uint16Array((1 << slotBits) + MAX_PROBES);
  }

  /** `codes` must go on for three bytes after `end`. */
  find(codes: DataView, start: number, end: number): Meaning | null {
    const { slots, entries, nextEntry } = this;
    const length = end - start;
    let wordCount = 1;
    let hash = length;
    let allBits = 0;
    for (let at = start; at < end; at += 4) {
      const word = codes.getInt32(at, true) << (end - at < 4 ? (at - end) * 8 : 0);
      entries[nextEntry + wordCount++] = word;
      hash = Math.imul((hash ^ (hash >>> 15)) + word, HASH_MULTIPLIER);
      allBits |= word;
    }
    entries[nextEntry] = length;
    this.vacancy = -1;
    if ((allBits & NOT_ASCII_BITS) !== 0) return null;
    const first = Math.imul(hash ^ (hash >>> 15), HASH_MULTIPLIER) >>> (32 - this.slotBits);
    for (let slot = first; slot < first + MAX_PROBES; slot++) {
      const entry = slots[slot] << 1;
      this.vacancy = slot;
      if (entry === 0) break;
      if ((entries[entry] & 0xff) !== length) continue;
      let index = 1;
      while (index < wordCount && entries[entry + index] === entries[nextEntry + index]) index++;
      if (index === wordCount) return this.meanings[entries[entry] >> 8];
    }
    return null;
  }

  /** For the text last looked for. */
  keep(meaning: Meaning): void {
    const { entries, nextEntry, vacancy } = this;
    if (vacancy < 0) return;
    const length = entries[nextEntry];
    entries[nextEntry] = ((this.meanings.push(meaning) - 1) << 8) | length;
    this.slots[vacancy] = nextEntry >> 1;
    this.vacancy = -1;
    this.nextEntry += ((length + 11) >> 3) << 1;
    if (this.nextEntry >= CAPACITY_WORDS) this.clear();
  }

  clear(): void {
    if (this.meanings.length > 1) this.slots.fill(0);
    this.meanings = [null];
    this.nextEntry = 2;
    this.vacancy = -1;
  }
}
