/**
 * Most lines of compiled code repeat an earlier one, and most others join the opening of one to the tail of another.
 * This finds all three without making strings. An opening runs to the first comma, or else to the last blank.
 */
const MAX_LINE_BYTES = 100;
const TAB = 9;
const NEWLINE = 10;
const SPACE = 32;
const COMMA = 44;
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

export class LineCache<Line, Opening, Tail> {
  /** Of the line last looked for. `end` is -1 if that cannot be kept. */
  start = 0;
  tailStart = 0;
  end = -1;
  private codes: Uint8Array = new Uint8Array(0);
  private openingHash = 0;
  private tailHash = 0;
  private readonly lines = new TextTable<Line>(15);
  private readonly openings = new TextTable<Opening>(12);
  private readonly tails = new TextTable<Tail>(14);

  find(codes: Uint8Array, start: number): Line | null {
    let openingHash = 0;
    let tailHash = 0;
    let tailStart = start;
    let hasComma = false;
    let at = start;
    let code = 0;
    do {
      code = codes[at++];
      tailHash = Math.imul(tailHash + code, HASH_MULTIPLIER);
      if (code <= COMMA && !hasComma && (code === TAB || code === COMMA || code === SPACE)) {
        hasComma = code === COMMA;
        openingHash = Math.imul(openingHash, HASH_MULTIPLIER) ^ tailHash;
        tailHash = 0;
        tailStart = at;
      }
    } while (code !== NEWLINE && code < NOT_ASCII && at - start < MAX_LINE_BYTES);
    this.end = code === NEWLINE ? at : -1;
    this.codes = codes;
    this.start = start;
    this.tailStart = tailStart;
    this.openingHash = openingHash;
    this.tailHash = tailHash;
    return code === NEWLINE ? this.lines.find(codes, start, at, openingHash ^ tailHash) : null;
  }

  /** Says that a statement is being read without being looked for. */
  pass(): void {
    this.end = -1;
  }

  // The rest are about the line last looked for. Each `keep` follows a `find` that gave null.

  keep(meaning: Line): void {
    this.lines.keep(this.codes, this.start, this.end, meaning);
  }

  findOpening(): Opening | null {
    return this.end < 0 ? null : this.openings.find(this.codes, this.start, this.tailStart, this.openingHash);
  }

  keepOpening(meaning: Opening): void {
    this.openings.keep(this.codes, this.start, this.tailStart, meaning);
  }

  findTail(): Tail | null {
    return this.tails.find(this.codes, this.tailStart, this.end, this.tailHash);
  }

  keepTail(meaning: Tail): void {
    this.tails.keep(this.codes, this.tailStart, this.end, meaning);
  }

  clear(): void {
    this.lines.clear();
    this.openings.clear();
    this.tails.clear();
  }
}
