/**
 * Most lines of compiled code repeat an earlier one, and most others repeat its opening: all but the last word. This
 * finds either without making a string of it.
 */
const MAX_LINE_BYTES = 100;
const TAB = 9;
const NEWLINE = 10;
const SPACE = 32;
/** A parser's codes do not tell the characters from here on apart. Its end mark is among them. */
const NOT_ASCII = 128;
const HASH_MULTIPLIER = 0x2c1b3c6d;
/** When so many slots in a row are taken, the last is given up. */
const MAX_PROBES = 4;

/** Meanings by text. It may forget some. */
class TextTable<Meaning> {
  /** Numbers of entries. Those below `firstEntry` stand for none. */
  private readonly slots: Int32Array;
  private firstEntry = 1;
  private readonly meanings: (Meaning | null)[] = [null];
  /** The entries' texts, end to end. */
  private texts = new Uint8Array(1024);
  private readonly textEnds = [0];
  /** Where the text last looked for would go. */
  private vacancy = 0;

  constructor(private readonly slotBits: number) {
    this.slots = new Int32Array((1 << slotBits) + MAX_PROBES);
  }

  find(codes: Uint8Array, start: number, end: number, hash: number): Meaning | null {
    const { slots, texts, textEnds } = this;
    const first = hash >>> (32 - this.slotBits);
    for (let slot = first; slot < first + MAX_PROBES; slot++) {
      const entry = slots[slot];
      this.vacancy = slot;
      if (entry < this.firstEntry) break;
      const shift = textEnds[entry - 1] - start;
      if (textEnds[entry] - shift !== end) continue;
      let at = end - 1;
      while (at >= start && codes[at] === texts[at + shift]) at--;
      if (at < start) return this.meanings[entry];
    }
    return null;
  }

  /** For the text last looked for. */
  keep(codes: Uint8Array, start: number, end: number, meaning: Meaning): void {
    const shift = this.textEnds[this.textEnds.length - 1] - start;
    if (end + shift > this.texts.length) this.grow();
    const { texts } = this;
    for (let at = start; at < end; at++) texts[at + shift] = codes[at];
    this.textEnds.push(end + shift);
    this.slots[this.vacancy] = this.meanings.push(meaning) - 1;
  }

  clear(): void {
    this.firstEntry = this.meanings.length;
  }

  private grow(): void {
    const texts = new Uint8Array(this.texts.length * 4);
    texts.set(this.texts);
    this.texts = texts;
  }
}

export class LineCache<Line, Opening> {
  /** Just past the line last looked for, or -1 if that cannot be kept. */
  end = -1;
  /** Just past its last blank. */
  openingEnd = 0;
  private codes: Uint8Array = new Uint8Array(0);
  private start = 0;
  private openingHash = 0;
  private readonly lines = new TextTable<Line>(16);
  private readonly openings = new TextTable<Opening>(10);

  find(codes: Uint8Array, start: number): Line | null {
    let hash = 0;
    let openingHash = 0;
    let openingEnd = start;
    let at = start;
    let code = 0;
    do {
      code = codes[at++];
      hash = Math.imul(hash + code, HASH_MULTIPLIER);
      if (code === SPACE || code === TAB) {
        openingHash = hash;
        openingEnd = at;
      }
    } while (code !== NEWLINE && code < NOT_ASCII && at - start < MAX_LINE_BYTES);
    this.end = code === NEWLINE ? at : -1;
    this.codes = codes;
    this.start = start;
    this.openingEnd = openingEnd;
    this.openingHash = openingHash;
    return code === NEWLINE ? this.lines.find(codes, start, at, hash) : null;
  }

  /** Says that a statement is being read without being looked for. */
  pass(): void {
    this.end = -1;
  }

  /** These three are for the line last looked for, which was not found. */
  keep(meaning: Line): void {
    if (this.end >= 0) this.lines.keep(this.codes, this.start, this.end, meaning);
  }

  findOpening(): Opening | null {
    return this.end < 0 ? null : this.openings.find(this.codes, this.start, this.openingEnd, this.openingHash);
  }

  keepOpening(meaning: Opening): void {
    if (this.end >= 0 && this.findOpening() === null)
      this.openings.keep(this.codes, this.start, this.openingEnd, meaning);
  }

  clear(): void {
    this.lines.clear();
    this.openings.clear();
  }
}
