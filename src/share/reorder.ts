/**
 * Puts independent instructions in the order that makes most code repeat. Sites that end alike grow backwards together:
 * each draws down whichever nearby instruction most of the others have too.
 *
 *     movs r1, #0; movs r0, #7; bl f        movs r0, #7; movs r1, #0; bl f
 *     movs r0, #9; movs r1, #0; bl f   =>   movs r0, #9; movs r1, #0; bl f
 */
import { areIndependent } from "../machine/dependence.js";
import { ALL_FLAGS, flagsAtRisk, flagsRead, flagsWritten, liveBefore } from "../machine/register-set.js";
import { CALL_BYTES } from "../machine/size.js";
import { Heap } from "../support/heap.js";
import { addTo } from "../support/lists.js";
import type { Repeat, Text } from "./repeats.js";

/** How many lines an instruction may pass. */
const REACH_LINES = 4;

interface Group extends Repeat {
  readonly bytes: number;
}

type Offer = readonly [token: number, sites: readonly number[]];

class OrderAligner {
  /** By line: it is part of a repeat that is worth keeping. */
  private readonly isSettled: Uint8Array;

  constructor(
    private readonly text: Text,
    private readonly permit: (line: number) => boolean,
  ) {
    this.isSettled = new Uint8Array(text.lines.length);
  }

  run(): void {
    const { lines, tokens } = this.text;
    const byToken = new Map<number, number[]>();
    tokens.forEach((token, at) => {
      if (token >= 0 && !lines[at].isGlued) addTo(byToken, token, at);
    });
    const groups = [...byToken.values()].filter((starts) => starts.length > 1);
    // A call cannot move and a store seldom can, so they make the best anchors.
    const firmness = ([at]: number[]): number => {
      const { opcode } = lines[at].instruction;
      return opcode.kind === "call" ? 2 : Number(opcode.stores);
    };
    groups.sort((a, b) => firmness(b) - firmness(a) || a.length - b.length);
    for (const starts of groups) this.grow(starts.filter((at) => !this.isSettled[at]));
  }

  private grow(anchors: readonly number[]): void {
    const { lines } = this.text;
    if (anchors.length < 2) return;
    const pending: Group[] = [{ starts: anchors, length: 1, bytes: lines[anchors[0]].bytes }];
    for (let group = pending.pop(); group !== undefined; group = pending.pop()) {
      const { starts, length, bytes } = group;
      if (length > 1 && (starts.length - 1) * (bytes - CALL_BYTES) > CALL_BYTES)
        for (const start of starts) this.isSettled.fill(1, start, start + length);
      for (const [token, sites] of this.partition(starts)) {
        const grown = sites.filter((start) => this.drawDown(token, start)).map((start) => start - 1);
        if (grown.length > 1) pending.push({ starts: grown, length: length + 1, bytes: bytes + lines[grown[0]].bytes });
      }
    }
  }

  /** Groups the sites by an instruction that could stand before them, the largest group first. */
  private partition(starts: readonly number[]): Offer[] {
    const offers = new Map<number, number[]>();
    for (const start of starts)
      for (const token of new Set(this.movableTo(start).map((from) => this.text.tokens[from])))
        addTo(offers, token, start);
    const queue = new Heap<Offer>(([, sites]) => sites.length);
    for (const offer of offers) queue.push(offer);
    const placed = new Set<number>();
    const chosen: Offer[] = [];
    for (let offer = queue.pop(); offer !== undefined && offer[1].length > 1; offer = queue.pop()) {
      const sites = offer[1].filter((start) => !placed.has(start));
      if (sites.length < offer[1].length) queue.push([offer[0], sites]);
      else {
        chosen.push(offer);
        for (const start of sites) placed.add(start);
      }
    }
    return chosen;
  }

  private drawDown(token: number, start: number): boolean {
    const from = this.movableTo(start).find((each) => this.text.tokens[each] === token);
    if (from === undefined || (from < start - 1 && !this.permit(start))) return false;
    this.sink(from, start - 1);
    return true;
  }

  /** The lines that could stand just before `start`, nearest first. */
  private movableTo(start: number): number[] {
    const { lines, tokens, bodies } = this.text;
    const found: number[] = [];
    const liveFlags = lines[start].liveBefore & ALL_FLAGS;
    for (let from = start - 1; from >= start - 1 - REACH_LINES && bodies[from] === bodies[start]; from--) {
      const { instruction, isGlued } = lines[from];
      const { kind } = instruction.opcode;
      if (this.isSettled[from] || lines[from + 1].marks.length > 0 || isGlued || lines[from + 1].isGlued) break;
      const isPlain = (kind === "plain" || kind === "literal") && instruction.madeBy !== "frame";
      let isMovable = tokens[from] >= 0 && (isPlain || kind === "call");
      if (from < start - 1) {
        const isAtRisk = instruction.flags !== "keep" && (flagsAtRisk(instruction) & liveFlags) !== 0;
        isMovable &&= !isAtRisk && (flagsRead(instruction) | flagsWritten(instruction)) === 0;
        for (let at = from + 1; isMovable && at < start; at++)
          isMovable = areIndependent(instruction, lines[at].instruction);
      }
      if (isMovable) found.push(from);
      if (!isPlain) break;
    }
    return found;
  }

  private sink(from: number, to: number): void {
    if (from === to) return;
    const { lines, tokens } = this.text;
    const [line, token] = [lines[from], tokens[from]];
    let live = lines[to].liveAfter;
    [lines[from + 1].marks, line.marks] = [line.marks, lines[from + 1].marks];
    lines.copyWithin(from, from + 1, to + 1);
    tokens.copyWithin(from, from + 1, to + 1);
    lines[to] = line;
    tokens[to] = token;
    for (let at = to; at >= from; at--) {
      lines[at].liveAfter = live;
      live = liveBefore(lines[at].instruction, live);
      lines[at].liveBefore = live;
    }
  }
}

/** Reorders `text.lines`, after which the text's other tables are stale. */
export function alignOrder(text: Text, permit: (line: number) => boolean): void {
  new OrderAligner(text, permit).run();
}
