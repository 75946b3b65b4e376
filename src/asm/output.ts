/**
 * Where statements go. Bytes that are known at once, labels and their uses are gathered into long items, so that layout
 * has little to walk.
 * A run is a stretch of output whose size is already certain: distances inside one are constants.
 */
import { SectionType } from "../elf/constants.js";
import { writeInstruction } from "../isa/encode.js";
import { type LabelUse, Mark, type Origins } from "../layout/passages.js";
import { type Expression, type Item, Label, type Section } from "../layout/program.js";
import { InputError } from "../support/errors.js";

const CHUNK_BYTES = 16384;
/** The size of an item that only layout can tell. */
export const UNKNOWN_SIZE = -1;

/** A subsection. Number 0 writes straight into its section. */
export class Part {
  offsetBytes = 0;
  hasPoolLoads = false;
  /** Whether the last instruction or alignment is followed by data that may end at an odd address. */
  mayBeOdd = false;
  /** Then its end is even, or else layout reports an error. */
  endsWithInstruction = false;

  constructor(
    readonly section: Section,
    readonly subsection: number,
    readonly items: Item[],
    public run: number,
  ) {}
}

export class Output {
  part: Part;
  previous: Part;
  /** What `.pushsection` saved. */
  readonly stack: { readonly part: Part; readonly previous: Part }[] = [];
  private readonly parts = new Map<Section, Map<number, Part>>();
  private readonly starts = new Map<Section, Label>();
  /** Run 0 stands for absolute values. */
  private runCount = 0;
  private chunk = new Uint8Array(0);
  private gatheredStart = 0;
  private gatheredEnd = 0;
  private gatheredMarks: Mark[] = [];
  /** Whether what is gathered has an instruction. */
  private gathersCode = false;

  constructor(
    section: Section,
    /** If not, labels are items of their own. */
    private readonly makesPassages: boolean,
  ) {
    this.part = this.partOf(section, 0);
    this.previous = this.part;
  }

  /** Starts again where others may have added items. */
  resume(section: Section): void {
    this.parts.clear();
    this.stack.length = 0;
    this.part = this.partOf(section, 0);
    this.previous = this.part;
  }

  partOf(section: Section, subsection: number): Part {
    const parts = this.parts.get(section) ?? new Map<number, Part>();
    this.parts.set(section, parts);
    const items = subsection === 0 ? section.items : [];
    const part = parts.get(subsection) ?? new Part(section, subsection, items, this.newRun());
    parts.set(subsection, part);
    return part;
  }

  enter(part: Part, previous = this.part): void {
    this.flush();
    this.previous = previous;
    this.part = part;
  }

  /** Writes elsewhere without disturbing `.previous`. */
  within(part: Part, write: () => void): void {
    const { part: outer, previous } = this;
    this.enter(part);
    try {
      write();
    } finally {
      this.enter(outer, previous);
    }
  }

  newRun(): number {
    return ++this.runCount;
  }

  /** In the form that `encode` gives. */
  addInstruction(bits: number): void {
    if (!this.gathersCode || this.gatheredEnd + 4 > this.chunk.length) {
      this.startCode();
      this.prepare(4, true);
    }
    const sizeBytes = writeInstruction(this.chunk, this.gatheredEnd, bits);
    this.gatheredEnd += sizeBytes;
    this.part.offsetBytes += sizeBytes;
  }

  /** Follows `startCode`. */
  addLabelUse(use: LabelUse, expression: Expression, sizeBytes: number, origins: Origins, textOffset: number): Mark {
    if (!this.gathersCode) this.prepare(0, true);
    const mark = new Mark(this.gatheredEnd, expression, use, origins, textOffset);
    this.gatheredMarks.push(mark);
    this.advance(sizeBytes);
    return mark;
  }

  addInteger(value: bigint, sizeBytes: number): void {
    if (value !== 0n) this.requireContents();
    const start = this.reserve(sizeBytes);
    let word = Number(BigInt.asIntN(32, value));
    for (let index = 0; index < sizeBytes; index++) {
      if (index === 4) word = Number(BigInt.asIntN(32, value >> 32n));
      this.chunk[start + index] = word >> (index * 8);
    }
  }

  /** `bytes` has one to a character. */
  addText(bytes: string): void {
    if (this.part.section.type === SectionType.nobits && /[^\0]/.test(bytes)) this.requireContents();
    const start = this.reserve(bytes.length);
    const { chunk } = this;
    for (let index = 0; index < bytes.length; index++) chunk[start + index] = bytes.charCodeAt(index);
  }

  addBytes(bytes: Uint8Array): void {
    if (this.part.section.type === SectionType.nobits && bytes.some((byte) => byte !== 0)) this.requireContents();
    const start = this.reserve(bytes.length);
    this.chunk.set(bytes, start);
  }

  /** Returns the item's index in the part. */
  add(item: Item, sizeBytes: number): number {
    this.flush();
    const { part } = this;
    part.endsWithInstruction = item.kind === "statement" || item.kind === "pool-load";
    if (!part.endsWithInstruction && sizeBytes & 1) part.mayBeOdd = true;
    this.advance(sizeBytes);
    return part.items.push(item) - 1;
  }

  addAll(section: Section, items: readonly Item[]): void {
    this.within(this.partOf(section, 0), () => {
      for (const item of items) this.add(item, UNKNOWN_SIZE);
    });
  }

  addLabel(label = new Label()): Label {
    if (this.makesPassages) this.gatheredMarks.push(new Mark(this.gatheredEnd, label, null, null, 0));
    else {
      this.flush();
      this.part.items.push({ kind: "label", label, provenance: null });
    }
    return label;
  }

  /** With no `fillByte`, code is padded with nops. */
  align(alignBytes: number, fillByte: number | null, wideNops = false, limitBytes = alignBytes): void {
    const { section, mayBeOdd } = this.part;
    section.alignBytes = Math.max(section.alignBytes, alignBytes);
    if (alignBytes === 1 || (alignBytes === 2 && this.part.endsWithInstruction)) return;
    this.add({ kind: "align", alignBytes, fillByte, limitBytes, wideNops, provenance: null }, UNKNOWN_SIZE);
    this.part.mayBeOdd = mayBeOdd && limitBytes < alignBytes;
  }

  addPool(): void {
    const { section } = this.part;
    if (this.part.hasPoolLoads) section.alignBytes = Math.max(section.alignBytes, 4);
    this.part.hasPoolLoads = false;
    this.add({ kind: "pool", provenance: null }, UNKNOWN_SIZE);
  }

  startCode(): void {
    const { part } = this;
    if (part.endsWithInstruction) return;
    this.requireContents();
    if (part.section.alignBytes < 2) part.section.alignBytes = 2;
    part.mayBeOdd = false;
  }

  requireContents(): void {
    const { section } = this.part;
    if (section.type !== SectionType.nobits) return;
    throw new InputError(`section ${section.name} holds only zeros; put this in .text or .data`);
  }

  flush(): void {
    const { chunk: bytes, gatheredStart: start, gatheredEnd: end, gathersCode: isCode, gatheredMarks: marks } = this;
    if (marks.length > 0) {
      this.part.items.push({ kind: "passage", bytes, start, end, isCode, marks, provenance: null });
      this.gatheredMarks = [];
    } else if (start < end) this.part.items.push({ kind: "bytes", bytes, start, end, isCode, provenance: null });
    this.gathersCode = false;
    this.gatheredStart = end;
  }

  /** A label that `finish` puts before everything in the section. */
  startOf(section: Section): Label {
    const label = this.starts.get(section) ?? new Label();
    this.starts.set(section, label);
    return label;
  }

  /** Puts the subsections in order, each followed by its pool. Indices of items are stale afterwards. */
  finish(): void {
    this.flush();
    for (const [section, parts] of this.parts) {
      for (const part of [...parts.values()].sort((first, second) => first.subsection - second.subsection)) {
        if (part.hasPoolLoads) this.within(part, () => this.addPool());
        if (part.subsection !== 0) for (const item of part.items) section.items.push(item);
      }
    }
    for (const [section, label] of this.starts) section.items.unshift({ kind: "label", label, provenance: null });
  }

  private advance(sizeBytes: number): void {
    const { part } = this;
    if (sizeBytes === UNKNOWN_SIZE) {
      part.run = ++this.runCount;
      part.offsetBytes = 0;
    } else part.offsetBytes += sizeBytes;
  }

  /** Gets ready to gather so many bytes of code or data. */
  private prepare(sizeBytes: number, isCode: boolean): void {
    if (this.gatheredEnd + sizeBytes > this.chunk.length) {
      this.flush();
      this.chunk = new Uint8Array(Math.max(sizeBytes, Math.min(CHUNK_BYTES, this.chunk.length * 2 + 64)));
      this.gatheredStart = 0;
      this.gatheredEnd = 0;
    } else if (this.gathersCode ? !isCode : isCode && this.gatheredStart < this.gatheredEnd) this.flush();
    this.gathersCode = isCode;
    this.part.endsWithInstruction = isCode;
  }

  /** Returns where in `chunk` the data goes. */
  private reserve(sizeBytes: number): number {
    this.prepare(sizeBytes, false);
    const { part, gatheredEnd: start } = this;
    if (sizeBytes & 1) part.mayBeOdd = true;
    part.offsetBytes += sizeBytes;
    this.gatheredEnd = start + sizeBytes;
    return start;
  }
}
