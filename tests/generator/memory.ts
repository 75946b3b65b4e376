/** Accesses that stay within a region, and claim no more alignment than they have. */
import type { Body, Region } from "./body.js";
import { expression, operand } from "./expressions.js";
import { bitsOf, isFloat, POINTEE_BYTES } from "./types.js";

const lowestBit = (...numbers: number[]): number => Math.min(...numbers.map((each) => each & -each || Infinity));

function offsetBy(body: Body, base: string, type: string, index: string | number): string {
  if (index === 0) return base;
  return body.value(`getelementptr ${body.dice.oneIn(5) ? "" : "inbounds "}${type}, ptr ${base}, i32 ${index}`);
}

/** An operand and its alignment, for `bytes` bytes in a region that has room for them. */
function place(body: Body, region: Region, bytes: number, depth: number): { address: string; align: string } {
  const { dice } = body;
  const unit = dice.oneIn(10) ? 1 : Math.min(lowestBit(bytes), 8);
  const stride = unit * dice.pick([1, 1, 1, 2, 3]);
  let room = region.bytes - bytes;
  let address = region.address();
  const indexing = room < 15 * stride ? 9 : dice.below(body.indexes.length > 0 ? 5 : 8);
  const isIndexed = indexing < (body.indexes.length > 0 ? 3 : depth > 0 ? 3 : 0);
  if (isIndexed) {
    const isCounted = indexing > 0 && body.indexes.length > 0;
    const index = isCounted
      ? dice.pick(body.indexes)()
      : body.binary("and", "i32", expression(body, "i32", depth - 1), 15);
    address = offsetBy(body, address, `[${stride} x i8]`, index);
    room -= 15 * stride;
  }
  const slots = Math.floor(room / unit) + 1;
  const slot = dice.pick([0, dice.below(4), dice.below(8), dice.below(40), dice.below(slots)]);
  const offset = ((slot + body.step * dice.pick([0, 1, 1, 1, 2, slots - 1])) % slots) * unit;
  const alignBytes = lowestBit(region.alignBytes, offset, isIndexed ? stride : 0);
  return {
    address: offsetBy(body, address, "i8", offset),
    align: `align ${Math.min(alignBytes, dice.oneIn(4) ? 8 : unit)}`,
  };
}

function someRegion(body: Body, bytes: number, isWritten: boolean): Region {
  const fitting = body.regions.filter((region) => region.bytes >= bytes && !(isWritten && region.isConstant));
  return body.dice.pick(body.dice.oneIn(2) ? fitting.slice(-2) : fitting);
}

/** Whole bytes only: what the rest of a partly used byte holds is not specified. */
function storedType(body: Body, type: string): string {
  if (isFloat(type)) return type;
  return body.dice.oneIn(3) ? body.dice.pick(["i8", "i16"]) : `i${8 * Math.ceil(bitsOf(type) / 8)}`;
}

const volatile = (body: Body): string => (body.dice.oneIn(12) ? "volatile " : "");

export function loadFromRegion(body: Body, type: string, depth: number): string {
  const stored = storedType(body, type);
  const bytes = bitsOf(stored) / 8;
  const { address, align } = place(body, someRegion(body, bytes, false), bytes, depth);
  const loaded = body.value(`load ${volatile(body)}${stored}, ptr ${address}, ${align}`);
  return body.resize(loaded, stored, type, body.dice.pick(["zext", "zext", "sext"]));
}

/** A plain store, or one of a value computed from what was there. */
export function storeToRegion(body: Body, type: string, depth: number): void {
  const stored = storedType(body, type);
  const bytes = bitsOf(stored) / 8;
  let value = body.resize(operand(body, type, depth), type, stored);
  const { address, align } = place(body, someRegion(body, bytes, true), bytes, 1);
  const access = (what: string) => `${volatile(body)}${what}, ptr ${address}, ${align}`;
  if (body.dice.oneIn(3)) {
    const op = isFloat(type) ? "fadd" : body.dice.pick(["add", "xor", "or", "and"]);
    value = body.binary(op, stored, body.value(`load ${access(stored)}`), value);
  }
  body.emit(`store ${access(`${stored} ${body.settled(value, stored)}`)}`);
}

export function fill(body: Body, target: string, byte: string, length: string | number): void {
  body.emit(`call void @llvm.memset.p0.i32(ptr ${target}, i8 ${byte}, i32 ${length}, i1 false)`);
}

export function copy(body: Body, name: string, target: string, source: string, length: string | number): void {
  body.emit(`call void @llvm.${name}.p0.p0.i32(ptr ${target}, ptr ${source}, i32 ${length}, i1 false)`);
}

export function blockOperation(body: Body): void {
  const { dice } = body;
  const bytes = dice.pick([dice.between(1, 16), 4 * dice.between(1, 16)]);
  const length = dice.oneIn(5) ? body.binary("and", "i32", expression(body, "i32", 1), bytes) : bytes;
  const at = (region: Region) => {
    const { address, align } = place(body, region, bytes, 0);
    return `${align} ${address}`;
  };
  const target = at(someRegion(body, bytes, true));
  const source = someRegion(body, bytes, false);
  if (dice.oneIn(3)) fill(body, target, operand(body, "i8", 1), length);
  else copy(body, source.isConstant ? "memcpy" : "memmove", target, at(source), length);
}

/** A value of type `ptr`. */
export function pointer(body: Body, mayBeScoped: boolean): string {
  const fits = ({ bytes, alignBytes, isConstant, isScoped }: Region) =>
    bytes >= POINTEE_BYTES && alignBytes >= 8 && !isConstant && (mayBeScoped || !isScoped);
  const region = body.dice.pick(body.regions.filter(fits));
  const offset = body.dice.oneIn(2) ? 0 : 8 * body.dice.below(((region.bytes - POINTEE_BYTES) >> 3) + 1);
  return offsetBy(body, region.address(), "i8", offset);
}

/** An initialised local array. */
export function localRegion(body: Body, allocate = (what: string) => body.alloca(what)): Region {
  const { dice } = body;
  const bytes = dice.pick([4, 12, 17, 32, 64, 128, 136, 136, 400, 1100, dice.pick([64, 4200])]);
  const alignBytes = dice.pick([1, 2, 4, 4, 8, 8, 8, dice.pick([8, 32])]);
  const address = allocate(`[${bytes} x i8], align ${alignBytes}`);
  fill(body, address, operand(body, "i8", 0), bytes);
  if (dice.oneIn(2)) copy(body, "memcpy", address, "@shared", Math.min(bytes, POINTEE_BYTES));
  return { address: () => address, bytes, alignBytes };
}
