/** What a sequence of lines needs in order to stand alone, and the fragment that it then becomes. */
import { Line, Mark } from "../finish/listing.js";
import type { Origin } from "../ir/instruction.js";
import type { IrFunction } from "../ir/module.js";
import { Boundary, type MachineInstruction } from "../machine/instruction.js";
import { CORE_REGISTERS, LINK, readSet, STACK, writeSet } from "../machine/register-set.js";
import { bytesOf, CALL_BYTES } from "../machine/size.js";
import { LOW_REGISTERS, PC, SP } from "../target/registers.js";
import { Feature, has, type Target } from "../target/target.js";
import type { Text } from "./repeats.js";

/**
 *     tail     it never comes back, so a jump or a call will do, and it needs no ending
 *     leaf     called, and ends in `bx lr`
 *     thunk    called; its one call comes last and becomes a jump, so the callee returns straight to the site
 *     framed   called, and saves lr round its own calls
 */
export type Manner = "tail" | "leaf" | "thunk" | "framed";

export interface Shape {
  readonly manner: Manner;
  /** How far sp is lowered while its calls run. */
  readonly pushedBytes: number;
  /** What the fragment takes beyond the lines themselves. */
  readonly overheadBytes: number;
  readonly written: number;
  readonly usesStack: boolean;
  readonly literalCount: number;
  readonly calls: readonly MachineInstruction[];
}

const endsFlow = (kind: string): boolean => kind === "return" || kind === "tail-call" || kind === "unreachable";

/** The same access once sp is lower by that much, or null if it is no simple access or would grow. */
function shiftedOnStack({ instruction, bytes }: Line, pushedBytes: number, target: Target): MachineInstruction | null {
  const { name, operands, registerCount } = instruction;
  const isOffset = operands[registerCount - 1] === SP && /^((ldr|str)\w*\.i|add\.i|v(ldr|str)\.f\d+)$/.test(name);
  if (name !== "mov.r" && !isOffset) return null;
  const shifted = isOffset
    ? instruction.with(operands.with(-1, operands[registerCount] + pushedBytes))
    : instruction.become("add.i", [operands[0], SP, pushedBytes]);
  return bytesOf(shifted, target) === bytes ? shifted : null;
}

/** What a jump to the callee takes beyond a call to it, or null if it cannot be jumped to. */
function jumpOverheadBytes({ boundary }: MachineInstruction, target: Target): number | null {
  if (boundary === null || boundary.callee?.linkage === "extern_weak") return null;
  const { callee } = boundary;
  if (callee === null) return 0;
  // Out of reach, Armv6-M wraps the call in a push and a pop, which would hide the stack arguments.
  const mayBeWrapped = !has(target, Feature.baseline);
  if (mayBeWrapped && boundary.stackBytes > 0) return null;
  // That pop also restores a low register, so there must be one that the callee leaves alone.
  if (mayBeWrapped && (LOW_REGISTERS & ~boundary.clobbers & ~target.reservedRegisters) === 0) return null;
  const isNear = callee.kind === "function" && (callee.isLocal || !callee.isDeclaration) && callee.comdat === null;
  return isNear ? -1 : mayBeWrapped ? 4 : 0;
}

/** Null if the lines cannot be shared. Where their jumps lead is checked; what leads into them is the caller's job. */
export function shapeOf({ lines, destinations }: Text, start: number, length: number, target: Target): Shape | null {
  const end = start + length;
  if (lines[end]?.isGlued) return null;
  const calls: MachineInstruction[] = [];
  const stackUsers: Line[] = [];
  let [written, literalCount, exitCount, jumpsToEnd, readsLink] = [0, 0, 0, false, false];
  for (let at = start; at < end; at++) {
    const { instruction } = lines[at];
    const { kind } = instruction.opcode;
    if (destinations[at] >= 0 && (destinations[at] < start || destinations[at] > end)) return null;
    jumpsToEnd ||= destinations[at] === end;
    written |= writeSet(instruction);
    readsLink ||= (readSet(instruction) & LINK) !== 0;
    if (kind === "call") calls.push(instruction);
    else if (endsFlow(kind)) exitCount += kind === "unreachable" ? 0 : 1;
    else if (readSet(instruction) & STACK) stackUsers.push(lines[at]);
    if (kind === "literal") literalCount++;
  }
  const last = lines[end - 1].instruction;
  const usesStack = stackUsers.length > 0 || calls.some(({ boundary }) => (boundary?.stackBytes ?? 0) > 0);
  const shape = (manner: Manner, overheadBytes: number, pushedBytes = 0): Shape => ({
    manner,
    pushedBytes,
    overheadBytes,
    written,
    usesStack,
    literalCount,
    calls,
  });
  if (!jumpsToEnd && (endsFlow(last.opcode.kind) || last.opcode.kind === "jump")) return shape("tail", 0);
  if (exitCount > 0 || readsLink) return null;
  if (calls.length === 0) return written & LINK ? null : shape("leaf", 2);
  const jumpBytes = calls.length === 1 && calls[0] === last ? jumpOverheadBytes(last, target) : null;
  if (jumpBytes !== null) return shape("thunk", jumpBytes + (jumpsToEnd ? 2 : 0));
  if (written & STACK || calls.some(({ boundary }) => boundary === null || boundary.stackBytes > 0)) return null;
  const pushedBytes = calls.some(({ boundary }) => boundary?.needsAlignedStack) ? 8 : 4;
  return stackUsers.every((line) => shiftedOnStack(line, pushedBytes, target)) ? shape("framed", 4, pushedBytes) : null;
}

/** `spare` is the register that keeps a framed fragment's stack aligned. */
export function fragmentLines(
  text: Text,
  start: number,
  length: number,
  shape: Shape,
  spare: number,
  target: Target,
): Line[] {
  // Other sites have other values alive, so nothing is known to be dead here but lr, and that only once it is saved.
  const live = shape.manner === "framed" || shape.manner === "tail" ? ~LINK : -1;
  const lineOf = (instruction: MachineInstruction): Line =>
    new Line(instruction, live, live, bytesOf(instruction, target));
  const marks = new Map<number, Mark>();
  const lines = text.lines.slice(start, start + length).map((original, at) => {
    const shifts =
      shape.manner === "framed" &&
      original.instruction.opcode.kind === "plain" &&
      readSet(original.instruction) & STACK;
    const line = lineOf((shifts && shiftedOnStack(original, shape.pushedBytes, target)) || original.instruction);
    const destination = text.destinations[start + at] - start;
    if (destination >= 0) {
      line.targets = [marks.get(destination) ?? new Mark()];
      marks.set(destination, line.targets[0]);
    }
    line.isGlued = original.isGlued;
    if (shape.manner === "tail") {
      // An epilogue may restore lr and return through it.
      line.liveBefore |= original.liveBefore & LINK;
      line.liveAfter |= original.liveAfter & LINK;
    }
    return line;
  });
  const last = lines[length - 1].instruction;
  const saved = shape.pushedBytes === 8 ? 1 << spare : 0;
  if (shape.manner === "thunk") {
    const jump = last.beside("tail-call", [...last.operands.slice(last.defCount), 0, LINK], "outline");
    lines[length - 1] = lineOf(Object.assign(jump, { useCount: last.useCount, boundary: last.boundary }));
  }
  if (shape.manner === "leaf" || shape.manner === "framed" || marks.has(length)) {
    lines.push(
      lineOf(last.beside("return", shape.manner === "framed" ? [saved | (1 << PC), STACK] : [0, LINK], "outline")),
    );
  }
  for (const [at, mark] of marks) lines[at].marks = [mark];
  if (shape.manner !== "framed") return lines;
  return [new Line(last.beside("push", [saved | LINK], "outline"), -1, live, 2), ...lines];
}

/** Lets a debugger stop for any of the lines before they run, and show the line of their call in a backtrace. */
export function siteOrigin(lines: readonly Line[]): Origin {
  const located = lines
    .map(({ instruction }) => instruction)
    .filter(({ origin, madeBy }) => origin.debugNode >= 0 && madeBy !== "frame");
  if (located.length === 0) return lines[0].instruction.origin;
  const { origin } = located.find(({ opcode }) => opcode.kind === "call") ?? located[0];
  return { ...origin, replaced: located.flatMap((each) => each.origin.replaced ?? each.origin) };
}

/** What a site is left with. */
export function callLine(first: Line, liveAfter: number, shape: Shape, callee: IrFunction): Line {
  const call = first.instruction.beside("call", [], "outline");
  call.boundary = new Boundary([]).changed({
    callee,
    clobbers: (shape.written | LINK) & CORE_REGISTERS,
    floatClobbers: -1,
    // Code that reads the site's frame is like a callee with stack arguments: nothing may be pushed before it.
    stackBytes: shape.usesStack || shape.written & STACK || shape.manner === "tail" ? 4 : 0,
    needsAlignedStack: shape.calls.some(({ boundary }) => boundary?.needsAlignedStack),
  });
  return new Line(call, first.liveBefore, liveAfter, CALL_BYTES);
}
