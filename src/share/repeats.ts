/** Finds every sequence of lines that occurs more than once, by sorting suffixes to a bounded depth. */
import type { Line, Mark } from "../finish/listing.js";
import { hashOf } from "../finish/tail-merge.js";
import type { MachineInstruction } from "../machine/instruction.js";
import { readSet, writeSet } from "../machine/register-set.js";
import { addTo } from "../support/lists.js";

/** Longer repeats are taken in parts, which a later round joins. */
const MAX_LINES = 120;

/** The most that a renamable instruction has. */
export const MAX_REGISTERS = 4;
const LOW_COUNT = 8;
const FLOW_KINDS = 1021;
const leavingKinds = new Set(["jump", "table", "indirect", "return", "tail-call", "unreachable"]);

/** Whether its low registers are a free choice. */
export function isRenamable({ opcode, registerCount }: MachineInstruction): boolean {
  const { kind, list } = opcode;
  const isSimple = (kind === "plain" && list === "none") || kind === "literal" || kind === "branch-zero";
  return isSimple && registerCount <= MAX_REGISTERS;
}

export interface Repeat {
  /** In order. They may overlap one another. */
  readonly starts: readonly number[];
  readonly length: number;
}

/** The lines of several bodies in one row, with what is needed to tell whether a stretch can stand alone. */
export class Text {
  readonly lines: Line[] = [];
  /** By line: which body it is in. */
  readonly bodies: number[] = [];
  /** By line: equal for lines that do the same; -1 for one that is never shared. */
  readonly tokens: Int32Array;
  /** By line: the line that it jumps to in its own body, or -1. */
  readonly destinations: Int32Array;
  /** By line: the first and last lines that jump to it. A jump from anywhere else counts as before all. */
  readonly firstJumpers: Int32Array;
  readonly lastJumpers: Int32Array;
  private readonly bytesBefore: Int32Array;
  private readonly places = new Map<Mark, number>();

  /** With `ignoresRegisters`, lines repeat if they differ only in the names of low registers. */
  constructor(
    bodies: readonly (readonly Line[])[],
    private readonly ignoresRegisters: boolean,
  ) {
    for (const [body, lines] of bodies.entries()) {
      for (const line of lines) {
        this.lines.push(line);
        this.bodies.push(body);
      }
    }
    const count = this.lines.length;
    this.destinations = new Int32Array(count).fill(-1);
    this.firstJumpers = new Int32Array(count).fill(count);
    this.lastJumpers = new Int32Array(count).fill(-1);
    this.bytesBefore = new Int32Array(count + 1);
    this.tokens = new Int32Array(count);
    this.findJumps();
    this.tokenise();
  }

  bytesOf(start: number, length: number): number {
    return this.bytesBefore[start + length] - this.bytesBefore[start];
  }

  liveAfter(start: number, length: number): number {
    const { lines, bodies } = this;
    const end = start + length;
    return bodies[end] === bodies[start] ? lines[end].liveBefore : lines[end - 1].liveAfter;
  }

  /** The lines that may run next, calls aside. */
  successorsOf(at: number): number[] {
    const { instruction, targets } = this.lines[at];
    const next = targets.map((mark) => this.places.get(mark) as number);
    if (this.bodies[at + 1] === this.bodies[at] && !leavingKinds.has(instruction.opcode.kind)) next.push(at + 1);
    return next;
  }

  private findJumps(): void {
    const { lines, bodies, firstJumpers, lastJumpers, places } = this;
    lines.forEach(({ marks, bytes }, at) => {
      this.bytesBefore[at + 1] = this.bytesBefore[at] + bytes;
      for (const mark of marks) places.set(mark, at);
      if (marks.some(({ addressOf }) => addressOf !== null) || bodies[at - 1] !== bodies[at]) firstJumpers[at] = -1;
    });
    lines.forEach(({ targets, instruction: { opcode } }, at) => {
      const isBranch = opcode.kind === "jump" || opcode.kind === "branch" || opcode.kind === "branch-zero";
      for (const mark of targets) {
        const to = places.get(mark) as number;
        const isPlain = isBranch && bodies[to] === bodies[at];
        if (isPlain) this.destinations[at] = to;
        firstJumpers[to] = Math.min(firstJumpers[to], isPlain ? at : -1);
        lastJumpers[to] = Math.max(lastJumpers[to], at);
      }
    });
  }

  private tokenise(): void {
    const { lines, destinations, tokens } = this;
    const known = new Map<number, number[]>();
    const distanceAt = (at: number): number => (destinations[at] < 0 ? 0 : destinations[at] - at);
    const forms = lines.map(({ instruction }) => (this.ignoresRegisters ? withoutLowNames(instruction) : instruction));
    lines.forEach((line, at) => {
      const instruction = forms[at];
      const { opcode, boundary } = instruction;
      const isLocalJump = destinations[at] >= 0 && Math.abs(distanceAt(at)) <= MAX_LINES;
      tokens[at] = -1;
      if (boundary?.isPinned || opcode.kind === "indirect" || (line.targets.length > 0 && !isLocalJump)) return;
      if (refersIntoComdat(line)) return;
      const key =
        (opcode.kind === "return" || opcode.kind === "tail-call" ? opcode.id : hashOf(instruction)) + distanceAt(at);
      const isTwin = (other: number): boolean =>
        distanceAt(other) === distanceAt(at) &&
        lines[other].bytes === line.bytes &&
        doTheSame(forms[other], instruction);
      const twin = known.get(key)?.find(isTwin);
      if (twin === undefined) addTo(known, key, at);
      tokens[at] = twin ?? at;
    });
  }

  /** By line, `MAX_REGISTERS` each: how many lines back each low register that it reads was last named. */
  private findLastMentions(): Uint8Array {
    const distances = new Uint8Array(this.lines.length * MAX_REGISTERS);
    const mentions = new Int32Array(LOW_COUNT).fill(-MAX_LINES);
    this.lines.forEach(({ instruction }, at) => {
      const { operands, defCount, registerCount } = instruction;
      for (let position = defCount; position < registerCount && isRenamable(instruction); position++) {
        if (operands[position] < LOW_COUNT)
          distances[at * MAX_REGISTERS + position] = Math.min(MAX_LINES, at - mentions[operands[position]]);
      }
      const named = readSet(instruction) | writeSet(instruction);
      for (let register = 0; register < LOW_COUNT; register++) if ((named >> register) & 1) mentions[register] = at;
    });
    return distances;
  }

  /** Calls `visit` for each set of places where the same lines start, and each length. */
  forEachRepeat(visit: (repeat: Repeat) => void): void {
    const { tokens, lines, firstJumpers } = this;
    const distances = this.ignoresRegisters ? this.findLastMentions() : null;
    /** Without their names, lines are alike only if values flow between them alike (Baker's parameterised matching). */
    const flowAt = (at: number, length: number): number => {
      let flow = 0;
      for (let slot = at * MAX_REGISTERS; distances !== null && slot < (at + 1) * MAX_REGISTERS; slot++)
        flow = flow * 11 + (distances[slot] <= length ? distances[slot] : 0);
      return flow % FLOW_KINDS;
    };
    const everywhere: number[] = [];
    for (let at = 0; at < lines.length; at++) if (!lines[at].isGlued) everywhere.push(at);
    const pending: Repeat[] = [{ starts: everywhere, length: 0 }];
    for (let repeat = pending.pop(); repeat !== undefined; repeat = pending.pop()) {
      const { starts, length } = repeat;
      const byToken = new Map<number, number[]>();
      for (const start of starts) {
        const at = start + length;
        if (at < lines.length && tokens[at] >= 0 && (length === 0 || firstJumpers[at] >= start))
          addTo(byToken, tokens[at] * FLOW_KINDS + flowAt(at, length), start);
      }
      for (const longer of byToken.values()) {
        if (longer.length < 2) continue;
        const extended = { starts: longer, length: length + 1 };
        visit(extended);
        if (length + 1 < MAX_LINES) pending.push(extended);
      }
    }
  }
}

function withoutLowNames(instruction: MachineInstruction): MachineInstruction {
  const { operands, registerCount } = instruction;
  if (!isRenamable(instruction)) return instruction;
  return instruction.with(operands.map((operand, at) => (at < registerCount && operand < LOW_COUNT ? 0 : operand)));
}

/** The linker may discard a comdat, and with it the names that are local to it. */
function refersIntoComdat({ instruction: { boundary, source } }: Line): boolean {
  const symbol = boundary?.callee ?? source?.symbol;
  if (!symbol) return false;
  return "kind" in symbol ? symbol.isLocal && symbol.comdat !== null : symbol.parent.comdat !== null;
}

/** Each function has its own sources, and its own idea of which registers matter at a return. */
function doTheSame(first: MachineInstruction, second: MachineInstruction): boolean {
  if (first.opcode !== second.opcode || first.condition !== second.condition || first.flags !== second.flags)
    return false;
  if (first.opcode.kind === "return") return first.operands.at(-2) === second.operands.at(-2);
  if (first.boundary !== null && second.boundary !== null) {
    const [ours, theirs] = [first.boundary, second.boundary];
    const isSameTarget =
      ours.callee !== null || first.operands[first.registerCount - 1] === second.operands[second.registerCount - 1];
    return (
      isSameTarget &&
      ours.callee === theirs.callee &&
      ours.stackBytes === theirs.stackBytes &&
      ours.clobbers === theirs.clobbers
    );
  }
  if (first.operands.some((operand, at) => operand !== second.operands[at])) return false;
  const [ours, theirs] = [first.source, second.source];
  return (
    ours === theirs ||
    (ours?.kind === theirs?.kind &&
      ours?.value === theirs?.value &&
      ours?.highWord === theirs?.highWord &&
      ours?.symbol === theirs?.symbol)
  );
}
