/**
 * Finds the stretches of the sequence that repeat, by walking the trie of its suffixes: all places that start alike are
 * lengthened together, and split where they differ. Each branch keeps a running estimate, and reports its best length.
 */
import { Block } from "../../ir/block.js";
import { isTerminator } from "../../ir/instruction.js";
import { mix } from "../../support/hash.js";
import { addTo } from "../../support/lists.js";
import { MAX_INPUT_WORDS, MAX_OUTPUT_WORDS, MIN_SAVED_BYTES, overheadBytes, siteBytes } from "./costs.js";
import { type Sequence, SlotKind } from "./sequence.js";

const MAX_LENGTH = 400;
const MAX_EXITS = 3;
/** How often, on average, one entry may be looked at. It bounds the time on a module that is all repeats. */
const STEPS_PER_ENTRY = 60;
const LEAST_STEPS = 1_000_000;

export interface Repeat {
  /** Ascending. They may overlap. */
  readonly starts: readonly number[];
  readonly length: number;
  readonly savedBytes: number;
}

/** The places that are alike for `length` entries, and the estimate for the first of them. */
class Branch {
  length = 0;
  bytes = 0;
  inputWords = 0;
  openExits = 0;
  /** A region is complete when it is this long: every jump to its labels is then inside it. */
  leastLength = 0;
  /** Slots, counted from the first, that are read from outside and are not one constant everywhere. */
  varying: number[] = [];

  constructor(readonly starts: readonly number[]) {}

  fork(starts: readonly number[]): Branch {
    const branch = new Branch(starts);
    branch.length = this.length;
    branch.bytes = this.bytes;
    branch.inputWords = this.inputWords;
    branch.openExits = this.openExits;
    branch.leastLength = this.leastLength;
    branch.varying = this.varying;
    return branch;
  }
}

class Search {
  readonly repeats: Repeat[] = [];
  private stepsLeft: number;

  constructor(
    private readonly sequence: Sequence,
    private readonly freedom: number,
    private readonly isForced: boolean,
  ) {
    this.stepsLeft = LEAST_STEPS + STEPS_PER_ENTRY * sequence.entries.length;
  }

  run(): void {
    const { entries } = this.sequence;
    const leastBytes = siteBytes({ inputWords: 1, outputWords: 0, exitCount: 1 });
    // Only a place with enough code before the next barrier can start a repeat that pays.
    const reachBytes = new Float32Array(entries.length + 1);
    for (let at = entries.length - 1; at >= 0; at--) {
      const { token, bytes, firstSlot, endSlot } = entries[at];
      if (token !== 0) reachBytes[at] = reachBytes[at + 1] + bytes + (endSlot - firstSlot - 1);
    }
    const starts = [...entries.keys()].filter((at) => {
      const { item } = entries[at];
      return !(item instanceof Block) && item.op !== "phi";
    });
    const pending = [new Branch(starts.filter((start) => reachBytes[start] > leastBytes))];
    for (let branch = pending.pop(); branch !== undefined && this.stepsLeft > 0; branch = pending.pop()) {
      for (const group of this.split(branch)) {
        const next = branch.fork(group);
        if (this.follow(next)) pending.push(next);
      }
    }
  }

  /** Lengthens a branch until its places differ. Returns whether some of them might go further. */
  private follow(branch: Branch): boolean {
    const { starts } = branch;
    this.reconsiderConstants(branch);
    let best: Repeat | null = null;
    let isAlive = true;
    do {
      isAlive = this.lengthen(branch);
      const savedBytes = isAlive ? this.estimate(branch) : 0;
      if (savedBytes > (best?.savedBytes ?? MIN_SAVED_BYTES)) best = { starts, length: branch.length, savedBytes };
    } while (isAlive && this.continuesAlike(branch));
    if (best !== null) this.repeats.push(best);
    return isAlive;
  }

  /** 0 if the stretch cannot take in that entry. */
  private keyOf(start: number, length: number): number {
    const { entries, slots } = this.sequence;
    const entry = entries[start + length];
    if (entry === undefined || entry.token === 0) return 0;
    if (entry.item instanceof Block && entry.firstUse < start) return 0;
    const windowSlot = entries[start].firstSlot;
    let key = entry.token;
    for (let at = entry.firstSlot; at < entry.endSlot; at++) {
      const { previous, freedom, constant } = slots[at];
      key = mix(key, previous >= windowSlot ? at - previous : freedom > this.freedom ? constant : 0);
    }
    return (key >> 2) | 1;
  }

  private continuesAlike({ starts, length }: Branch): boolean {
    this.stepsLeft -= starts.length;
    const key = this.keyOf(starts[0], length);
    return key !== 0 && starts.every((start) => this.keyOf(start, length) === key);
  }

  private split({ starts, length }: Branch): number[][] {
    if (starts.length === 2 && length > 0) return [];
    this.stepsLeft -= starts.length;
    const groups = new Map<number, number[]>();
    for (const start of starts) addTo(groups, this.keyOf(start, length), start);
    groups.delete(0);
    return [...groups.values()].filter((group) => group.length > 1 && group[group.length - 1] - group[0] > length);
  }

  private isOneConstant(starts: readonly number[], offset: number): boolean {
    const { entries, slots } = this.sequence;
    const { constant } = slots[entries[starts[0]].firstSlot + offset];
    return constant !== 0 && starts.every((start) => slots[entries[start].firstSlot + offset].constant === constant);
  }

  /** With fewer places, an operand that varied may be one constant. */
  private reconsiderConstants(branch: Branch): void {
    const { entries, slots } = this.sequence;
    branch.varying = branch.varying.filter((offset) => {
      if (!this.isOneConstant(branch.starts, offset)) return true;
      const { bytes, words } = slots[entries[branch.starts[0]].firstSlot + offset];
      branch.bytes += bytes;
      branch.inputWords -= words;
      return false;
    });
  }

  private lengthen(branch: Branch): boolean {
    const { entries, slots } = this.sequence;
    const [start] = branch.starts;
    const index = start + branch.length++;
    const { item, bytes, firstSlot, endSlot, lastUse } = entries[index];
    const windowSlot = entries[start].firstSlot;
    branch.bytes += bytes;
    if (item instanceof Block) {
      branch.openExits--;
      branch.leastLength = Math.max(branch.leastLength, lastUse + 1 - start, branch.length + item.phis().length);
    } else if (item.op === "switch" && item.targets.length > MAX_LENGTH) return false;
    for (let at = firstSlot; at < endSlot; at++) {
      const slot = slots[at];
      const isKnown = slot.previous >= windowSlot;
      if (slot.kind === SlotKind.result && isKnown) branch.inputWords -= slot.words;
      if (isKnown || slot.kind === SlotKind.result || slot.kind === SlotKind.edge) continue;
      if (slot.kind === SlotKind.target) branch.openExits++;
      else if (this.isOneConstant(branch.starts, at - windowSlot)) branch.bytes += slot.bytes;
      else {
        branch.inputWords += slot.words;
        if (this.freedom > 0) branch.varying.push(at - windowSlot);
      }
    }
    return branch.length < MAX_LENGTH && branch.inputWords <= 2 * MAX_INPUT_WORDS;
  }

  private countOutputs(start: number, end: number): number {
    const { entries, slots } = this.sequence;
    let words = 0;
    for (let at = start; at < end; at++) {
      const { firstUse, lastUse, firstSlot } = entries[at];
      if (lastUse >= end || firstUse < start) words += slots[firstSlot].words;
    }
    this.stepsLeft -= (end - start) >> 3;
    return words;
  }

  private estimate(branch: Branch): number {
    const { starts, length, bytes, varying } = branch;
    if (length < branch.leastLength || branch.inputWords > MAX_INPUT_WORDS) return 0;
    const { entries, slots } = this.sequence;
    const [start] = starts;
    const { item } = entries[start + length - 1];
    const exitCount = branch.openExits + (item instanceof Block || !isTerminator(item.op) ? 1 : 0);
    let { inputWords } = branch;
    let passingBytes = 0;
    for (const offset of varying) {
      const slot = slots[entries[start].firstSlot + offset];
      if (slot.constant !== 0) inputWords -= slot.words;
      passingBytes += slot.passingBytes;
    }
    if (exitCount > MAX_EXITS) return 0;
    const leastBytes = this.isForced ? MIN_SAVED_BYTES : siteBytes({ inputWords, outputWords: 0, exitCount });
    if (bytes <= leastBytes) return 0;
    if (!this.isForced && starts.length * (bytes - passingBytes - leastBytes) - bytes <= MIN_SAVED_BYTES) return 0;
    const shape = { inputWords, outputWords: this.countOutputs(start, start + length), exitCount };
    if (shape.outputWords > MAX_OUTPUT_WORDS) return 0;
    const count = apart(starts, length).length;
    if (this.isForced) return (count - 1) * bytes;
    return count * (bytes - passingBytes - siteBytes(shape)) - bytes - overheadBytes(shape);
  }
}

/** As many of the places as do not overlap. */
export function apart(starts: readonly number[], length: number): number[] {
  let free = 0;
  return starts.filter((start) => {
    if (start < free) return false;
    free = start + length;
    return true;
  });
}

export function findRepeats(sequence: Sequence, freedom: number, isForced: boolean): Repeat[] {
  const search = new Search(sequence, freedom, isForced);
  search.run();
  return search.repeats;
}
