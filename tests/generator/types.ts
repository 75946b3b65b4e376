/** The types of generated values, and their constants. A `ptr` value always points to `POINTEE_BYTES` aligned bytes. */
import type { Dice } from "./dice.js";

export const POINTEE_BYTES = 128;

export const isInteger = (type: string): boolean => type[0] === "i";
export const isFloat = (type: string): boolean => type === "float" || type === "double";
export const isVector = (type: string): boolean => /^<\d/.test(type);
export const bitsOf = (type: string): number => ({ float: 32, double: 64 })[type] ?? Number(type.slice(1));

/** The members of each struct, array and vector. */
export const composites: Readonly<Record<string, readonly string[]>> = {
  "{ i32, i32 }": ["i32", "i32"],
  "{ i32, i1 }": ["i32", "i1"],
  "{ i8, i64, i16 }": ["i8", "i64", "i16"],
  "<{ i8, i32, i16 }>": ["i8", "i32", "i16"],
  "{ float, float, float }": ["float", "float", "float"],
  "{ double, i32 }": ["double", "i32"],
  "{ i24, [3 x i32] }": ["i24", "[3 x i32]"],
  "[3 x i32]": ["i32", "i32", "i32"],
  "[2 x i64]": ["i64", "i64"],
  "[2 x double]": ["double", "double"],
  "[5 x i32]": Array(5).fill("i32"),
  "<4 x i8>": Array(4).fill("i8"),
  "<2 x i32>": ["i32", "i32"],
  "<3 x i16>": ["i16", "i16", "i16"],
};

const oddInteger = (dice: Dice): string =>
  `i${dice.pick([dice.between(2, 31), dice.between(33, 63), 24, 31, 33, 48, dice.between(65, 130)])}`;

/** The few types that a program mostly uses; one that is repeated is likelier. */
export function choosePalette(dice: Dice): string[] {
  const composite = () => dice.pick(Object.keys(composites));
  const extras = dice.weighted([
    [3, () => ["i32", "i32", "ptr"]],
    [4, () => ["i32", "i8", "i16", "ptr"]],
    [2, () => ["i64", "i64", "i8", "i1"]],
    [2, () => [oddInteger(dice), oddInteger(dice), oddInteger(dice)]],
    [2, () => ["float", "float", "float"]],
    [2, () => ["float", "double", "double", dice.pick(["i64", "i16"])]],
    [2, () => [composite(), composite(), "i16"]],
    [1, () => ["i1", "i8", "i64", "float", "double", "ptr", oddInteger(dice), composite()]],
  ]);
  return ["i32", "i32", ...extras()];
}

/** Leans towards the edges of the type and of Thumb's immediates. */
export function integerValue(dice: Dice, bits: number): bigint {
  const place = () => BigInt(dice.below(bits));
  const near = () => BigInt(dice.between(-1, 1));
  const value = dice.weighted([
    [5, () => BigInt(dice.below(4))],
    [4, () => BigInt(dice.below(40))],
    [2, () => dice.bits(8)],
    [3, () => (1n << BigInt(dice.pick([3, 7, 8, 9, 12, 15, 16, 31, 32, bits - 1]))) + near()],
    [2, () => (1n << place()) + near()],
    [1, () => dice.bits(8) << place()],
    [1, () => ((1n << place()) - 1n) << place()],
    [1, () => dice.bits(8) * dice.pick([0x10001n, 0x1000100n, 0x1010101n])],
    [1, () => 0x40021000n + 4n * dice.bits(6)],
    [2, () => dice.bits(bits)],
  ])();
  return BigInt.asIntN(bits, dice.pick([value, value, value, value, -value, ~value]));
}

export function integerText(value: bigint | number, type: string): string {
  const signed = BigInt.asIntN(bitsOf(type), BigInt(value));
  return type === "i1" ? `${signed !== 0n}` : `${signed}`;
}

export function floatText(value: number, type: string): string {
  const bytes = Buffer.alloc(8);
  bytes.writeDoubleBE(type === "float" ? Math.fround(value) : value);
  return `0x${bytes.toString("hex")}`;
}

const floatValues = [0, -0, 1, -1, 2, 0.5, 3, 0.1, -2.75, 31, 1e-3, 255, 65536, 2 ** 31, 1e-40, 1e30, Infinity];

export function constantText(dice: Dice, type: string): string {
  if (isInteger(type)) return integerText(integerValue(dice, bitsOf(type)), type);
  if (isFloat(type)) return floatText(dice.oneIn(3) ? dice.between(-999, 999) / 7 : dice.pick(floatValues), type);
  if (type === "ptr") return "@shared";
  const [open, close] = [/^[<{[]+/, /[>}\]]+$/].map((brackets) => brackets.exec(type)[0]);
  return `${open} ${composites[type].map((member) => `${member} ${constantText(dice, member)}`).join(", ")} ${close}`;
}

export const plainConstant = (type: string): string => (type === "ptr" ? "@shared" : "zeroinitializer");
