/**
 * Makes one access of the byte loads that assemble a number, and of the byte stores that take one apart. Thumb-2 then
 * needs one instruction, and elsewhere the access is whole, so that its uses can share a helper.
 *
 *     p[0] << 24 | p[1] << 16 | p[2] << 8 | p[3]      =>      bswap(load i32 p, align 1)
 */
import type { Block } from "../ir/block.js";
import { Builder } from "../ir/builder.js";
import { integerConstant } from "../ir/constants.js";
import { hasSideEffects, isOrdered, mayReadMemory } from "../ir/effects.js";
import { type Instruction, replaceAllUses, type Value } from "../ir/instruction.js";
import { addressOperand, splitAddress } from "../ir/memory.js";
import { IrFunction, plainPrototype } from "../ir/module.js";
import { functionType, i8, integerType, type Type } from "../ir/types.js";
import { eraseIfDead } from "./dead-code.js";
import type { FunctionPass, PassContext } from "./pass.js";

const NAME = "combine-bytes";
const RUN_LENGTHS = [8, 4, 2];
/** Bounds the walk of one expression, and the stores that are considered together. */
const MAX_NODES = 64;

/** One byte of a number: where it is in memory, and where in the number. */
interface Byte {
  readonly access: Instruction;
  /** Bytes can only join others of the same base and number. */
  readonly base: Value | null;
  readonly number: Value;
  readonly offsetBytes: number;
  readonly shift: number;
}

interface Run {
  /** By address. */
  readonly bytes: readonly Byte[];
  readonly isBigEndian: boolean;
  readonly lowestShift: number;
  readonly type: Type;
}

function byteOf(access: Instruction, number: Value, shift: number): Byte {
  return { access, number, shift, ...splitAddress(addressOperand(access)) };
}

function runFrom(first: Byte, all: ReadonlySet<Byte>, length: number, step: number): Run | null {
  const bytes = [first];
  const candidates = [...all].filter(({ base, number }) => base === first.base && number === first.number);
  while (bytes.length < length) {
    const { offsetBytes, shift } = bytes[bytes.length - 1];
    const next = candidates.find((byte) => byte.offsetBytes === offsetBytes + 1 && byte.shift === shift + step);
    if (next === undefined) return null;
    bytes.push(next);
  }
  return {
    bytes,
    isBigEndian: step < 0,
    lowestShift: bytes[step < 0 ? length - 1 : 0].shift,
    type: integerType(8 * length),
  };
}

function findRuns(bytes: readonly Byte[], { target }: PassContext): Run[] {
  const left = new Set(bytes.toSorted((first, second) => first.offsetBytes - second.offsetBytes));
  const runs: Run[] = [];
  for (const first of left) {
    for (const length of RUN_LENGTHS) {
      // Two separate bytes are too few for a helper.
      if (length > left.size || (length === 2 && !target.allowsUnaligned && first.access.alignBytes < 2)) continue;
      const run = runFrom(first, left, length, 8) ?? runFrom(first, left, length, -8);
      if (run === null) continue;
      runs.push(run);
      for (const byte of run.bytes) left.delete(byte);
      break;
    }
  }
  return runs;
}

function inRunOrder(builder: Builder, run: Run, value: Value, { module }: PassContext): Value {
  if (!run.isBigEndian) return value;
  const name = `llvm.bswap.i${run.type.bits}`;
  const prototype = {
    ...plainPrototype(functionType(run.type, [run.type])),
    attributes: new Map(Object.entries({ memory: "none", willreturn: "" })),
  };
  return builder.call(module.globals.get(name) ?? module.add(new IrFunction(name, prototype)), prototype, [value]);
}

/** The byte loads that an expression of `or`, `shl` and `zext` places whole in its result, and that nothing else uses. */
function loadedBytes(root: Instruction): Byte[] {
  const bytes: Byte[] = [];
  // `room` is how many of the node's low bits reach the result.
  const pending = [{ node: root as Value, shift: 0, room: root.type.bits }];
  for (let position = 0; position < pending.length && position < MAX_NODES; position++) {
    const { node, shift, room } = pending[position];
    if (node.kind !== "instruction" || node.block !== root.block || (node !== root && node.users.length > 1)) continue;
    const [left, right] = node.operands;
    if (node.op === "or") pending.push({ node: left, shift, room }, { node: right, shift, room });
    else if (node.op === "zext") pending.push({ node: left, shift, room: Math.min(room, left.type.bits) });
    else if (node.op === "shl" && right.kind === "integer" && right.value < room) {
      pending.push({ node: left, shift: shift + right.word, room: room - right.word });
    } else if (node.op === "load" && node.type === i8 && room === 8 && !isOrdered(node))
      bytes.push(byteOf(node, root, shift));
  }
  return bytes;
}

/** `effectsBefore` counts, for each byte load, the instructions before it in its block that have side effects. */
function combineLoads(
  root: Instruction,
  effectsBefore: ReadonlyMap<Instruction, number>,
  context: PassContext,
): boolean {
  const runs = findRuns(loadedBytes(root), context).filter(({ bytes }) => {
    const seesOneMemory = new Set(bytes.map(({ access }) => effectsBefore.get(access))).size === 1;
    return seesOneMemory && context.permit(NAME, root.block.parent);
  });
  const builder = new Builder(root.block, root.next);
  builder.origin = root.origin;
  let result = root;
  for (const run of runs) {
    const [{ access: first }] = run.bytes;
    let value = inRunOrder(
      builder,
      run,
      Builder.before(first).load(run.type, addressOperand(first), first.alignBytes),
      context,
    );
    if (run.type !== root.type) value = builder.emit("zext", root.type, [value]);
    if (run.lowestShift > 0) value = builder.binary("shl", value, integerConstant(root.type, run.lowestShift));
    const joined = builder.binary("or", value, value);
    replaceAllUses(result, joined);
    joined.setOperand(0, result);
    result = joined;
  }
  for (const { bytes } of runs) for (const { access } of bytes) removeTerm(access);
  return runs.length > 0;
}

/** Takes a term out of its expression. */
function removeTerm(load: Instruction): void {
  let term = load;
  while (term.users[0].op !== "or") term = term.users[0];
  const [user] = term.users;
  user.replaceWith(user.operands[user.operands[0] === term ? 1 : 0]);
  eraseIfDead(term);
}

/** The byte of a wider number that a store writes, if it does. */
function storedByte(store: Instruction): Byte | null {
  const [value] = store.operands;
  if (store.op !== "store" || value.type !== i8 || isOrdered(store)) return null;
  if (value.kind !== "instruction" || value.op !== "trunc") return null;
  const [number] = value.operands;
  if (number.kind !== "instruction" || (number.op !== "lshr" && number.op !== "ashr")) return byteOf(store, number, 0);
  const [shifted, amount] = number.operands;
  return amount.kind === "integer" && amount.value <= number.type.bits - 8 ? byteOf(store, shifted, amount.word) : null;
}

/** The bytes are stored to different offsets of one base, in order, with no other access between them. */
function combineStores(bytes: readonly Byte[], context: PassContext): boolean {
  let changed = false;
  for (const run of findRuns(bytes, context)) {
    const [{ access: first, number }] = run.bytes;
    if (!context.permit(NAME, first.block.parent)) continue;
    const builder = Builder.before(bytes.findLast((byte) => run.bytes.includes(byte))?.access ?? first);
    let value =
      run.lowestShift > 0 ? builder.binary("lshr", number, integerConstant(number.type, run.lowestShift)) : number;
    if (run.type !== number.type) value = builder.emit("trunc", run.type, [value]);
    builder.store(inRunOrder(builder, run, value, context), addressOperand(first), first.alignBytes);
    for (const { access } of run.bytes) {
      const { operands } = access;
      access.erase();
      operands.forEach(eraseIfDead);
    }
    changed = true;
  }
  return changed;
}

function combineInBlock(block: Block, context: PassContext): boolean {
  const effectsBefore = new Map<Instruction, number>();
  const roots: Instruction[] = [];
  const groups: Byte[][] = [[]];
  let effects = 0;
  for (let at = block.first; at !== null; at = at.next) {
    if (at.op === "load" && at.type === i8) effectsBefore.set(at, effects);
    else if (at.op === "or" && effectsBefore.size > 1 && at.type.kind === "integer") roots.push(at);
    if (hasSideEffects(at)) effects++;
    else if (!mayReadMemory(at)) continue;
    const byte = at.op === "store" ? storedByte(at) : null;
    const group = groups[groups.length - 1];
    const joins =
      byte !== null && group.every(({ base, offsetBytes }) => base === byte.base && offsetBytes !== byte.offsetBytes);
    if (joins && group.length < MAX_NODES) group.push(byte);
    else if (byte !== null || group.length > 0) groups.push(byte === null ? [] : [byte]);
  }
  let changed = false;
  // Stores go first: their numbers may be expressions that combining loads replaces.
  for (const group of groups) if (group.length > 1 && combineStores(group, context)) changed = true;
  for (const root of roots.reverse()) if (root.placed && combineLoads(root, effectsBefore, context)) changed = true;
  return changed;
}

export const combineBytes: FunctionPass = {
  name: NAME,
  effort: "normal",
  run: (subject, context) => subject.blocks.filter((block) => combineInBlock(block, context)).length > 0,
};
