/** What `thimble inspect` finds. It is plain data: `--json` prints it as it is. */
import type { Obstacle, WideReason } from "../../isa/explain.js";

/** A run of an instruction's bits, from the top down. Fixed bits have no name. */
export interface BitField {
  readonly name: string;
  readonly bits: string;
}

export interface LineRelocation {
  /** From the start of the line. */
  readonly offsetBytes: number;
  /** Such as "R_ARM_THM_CALL". */
  readonly type: string;
  readonly symbol: string;
  /** Whether the line's text names the symbol. */
  readonly isInText: boolean;
}

/** Where compiled or assembled code came from. */
export interface LineSource {
  readonly file: string;
  /** 0 if no one line is behind it. */
  readonly line: number;
  readonly text: string;
  /** The rule or pass. */
  readonly madeBy: string;
}

/** "unknown" is code that is undefined or unpredictable, or that the CPU lacks. */
export type LineKind = "instruction" | "unknown" | "literal" | "table" | "padding" | "data";

/** All of a line but its place. */
export interface Contents {
  readonly kind: LineKind;
  readonly sizeBytes: number;
  /** Hexadecimal: an instruction's halfwords, or data in the units of its directive. */
  readonly bytes: string;
  readonly text: string;
  /** The Arm manual's name for an instruction's encoding, or empty. */
  readonly encoding: string;
  readonly fields: readonly BitField[];
  /** For a 32-bit instruction, why it is not 16 bits. The first is the one counted in the totals. */
  readonly whyWide: readonly Obstacle[];
  readonly relocations: readonly LineRelocation[];
  /** A literal's value or a far target, or empty. */
  readonly note: string;
}

export interface Line extends Contents {
  readonly address: number;
  /** The symbols and branch targets at this address. */
  readonly labels: readonly string[];
  readonly source: LineSource | null;
}

export interface LineVisitor {
  /** Before the line that they belong to. */
  labels(labels: readonly string[]): void;
  /** `repeatKey` is a small number that equal contents share, or -1: most instructions occur many times. */
  line(address: number, contents: Contents, repeatKey: number, source: LineSource | null): void;
}

/** Makes lines as they are visited. A listing keeps none of them, and so spends little time collecting garbage. */
export type LineStream = (visitor: LineVisitor) => void;

export interface InspectedSection<Lines = readonly Line[]> {
  readonly name: string;
  readonly address: number;
  readonly sizeBytes: number;
  readonly lines: Lines;
}

export interface InspectedObject<Lines = readonly Line[]> {
  /** Empty for an instruction given on its own. */
  readonly name: string;
  /** Empty if neither the file nor the options say. */
  readonly cpu: string;
  readonly sections: readonly InspectedSection<Lines>[];
}

/** The counts by kind and by reason come largest first. */
export interface Totals {
  readonly narrowInstructions: number;
  readonly wideInstructions: number;
  readonly bytesByKind: Readonly<Partial<Record<LineKind, number>>>;
  readonly wideByReason: Readonly<Partial<Record<WideReason, number>>>;
}

export interface Inspection {
  readonly objects: readonly InspectedObject[];
  readonly totals: Totals;
}

function largestFirst<Key extends string>(counts: ReadonlyMap<Key, number>): Partial<Record<Key, number>> {
  const sorted: Partial<Record<Key, number>> = {};
  for (const [key, count] of [...counts].sort((first, second) => second[1] - first[1])) sorted[key] = count;
  return sorted;
}

export class Tally {
  private narrowInstructions = 0;
  private readonly otherBytes = new Map<LineKind, number>();
  private readonly wideByReason = new Map<WideReason, number>();

  add({ kind, sizeBytes, whyWide }: Contents): void {
    if (kind !== "instruction") this.otherBytes.set(kind, (this.otherBytes.get(kind) ?? 0) + sizeBytes);
    else if (sizeBytes === 2) this.narrowInstructions++;
    else this.wideByReason.set(whyWide[0].reason, (this.wideByReason.get(whyWide[0].reason) ?? 0) + 1);
  }

  totals(): Totals {
    const { narrowInstructions } = this;
    const wideInstructions = [...this.wideByReason.values()].reduce((sum, count) => sum + count, 0);
    const bytesByKind = new Map(this.otherBytes).set("instruction", narrowInstructions * 2 + wideInstructions * 4);
    return {
      narrowInstructions,
      wideInstructions,
      bytesByKind: largestFirst(bytesByKind),
      wideByReason: largestFirst(this.wideByReason),
    };
  }
}

export function collect(streams: readonly InspectedObject<LineStream>[]): Inspection {
  const tally = new Tally();
  const gathered = (stream: LineStream): Line[] => {
    const lines: Line[] = [];
    let labels: readonly string[] = [];
    stream({
      labels(found) {
        labels = found;
      },
      line(address, contents, _, source) {
        lines.push({ address, labels, ...contents, source });
        tally.add(contents);
        labels = [];
      },
    });
    return lines;
  };
  const objects = streams.map((object) => ({
    ...object,
    sections: object.sections.map((section) => ({ ...section, lines: gathered(section.lines) })),
  }));
  return { objects, totals: tally.totals() };
}
