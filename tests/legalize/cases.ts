/** Runs many small pieces of IR on boundary values in one program, and compares each one's results with llc's. */
import type { ExecutionContext } from "ava";
import type { CompileOptions } from "../../src/driver/options.js";
import { linkAndRun, type Machine } from "../support/machines.js";
import { gccObject, llcObject } from "../support/peers.js";
import { thimbleObject } from "../support/programs.js";

/** `body` computes `%r`, of type `result`, from `%a`, `%b` and `%c`, of type `operand`. */
export interface Case {
  readonly operand: string;
  readonly result: string;
  readonly body: string;
  /** The same computation for llc, where it cannot build the body. */
  readonly reference?: string;
}

const VALUE_COUNT = 20;
const RESULT_WORDS = 16;

/** A seeded source of whole numbers below a limit. */
export function randomSource(seed: number): (limit: number) => number {
  let state = seed * 7919 + 1;
  return (limit) => {
    state = (Math.imul(state, 1103515245) + 12345) | 0;
    return (state >>> 8) % limit;
  };
}

export function bitsOf(type: string): number {
  const [, lanes = "1", lane] = /^(?:<(\d+) x )?(\w+)/.exec(type);
  return Number(lanes) * ({ half: 16, float: 32, double: 64 }[lane] ?? Number(lane.slice(1)));
}

function integerValues(bits: number): bigint[] {
  const random = randomSource(bits);
  const width = BigInt(bits);
  const noise = () => Array.from({ length: bits }, () => BigInt(random(2))).reduce((all, bit) => 2n * all + bit);
  const least = 1n << (width - 1n);
  const half = 1n << (width / 2n);
  const fixed = [0n, 1n, 2n, 7n, 33n, -1n, -2n, -10n, least, least - 1n, least + 1n, half, half - 1n, 0xffffffffn];
  return [...fixed, noise(), noise(), noise(), noise() >> (width / 2n), noise() >> 3n, -(noise() >> (width / 3n))];
}

function floatValues(bits: number): bigint[] {
  const fraction = BigInt({ 16: 10, 32: 23, 64: 52 }[bits]);
  const sign = 1n << BigInt(bits - 1);
  const infinity = sign - (1n << fraction);
  const one = (infinity >> (fraction + 1n)) << fraction;
  const scaled = (exponent: number, eighths: number) => {
    const encoding = one + (BigInt(exponent) << fraction) + (BigInt(eighths) << (fraction - 3n));
    return encoding < infinity ? encoding : infinity - 1n;
  };
  const positive = [0n, one, infinity, scaled(1, 2), scaled(31, 0), scaled(70, 3) - 1n, scaled(7, 1) + 1n];
  const others = [
    1n,
    infinity + (1n << (fraction - 1n)),
    scaled(-1, 0),
    scaled(63, 0),
    scaled(1, 6),
    scaled(14, 7) + 5n,
  ];
  return [...positive, ...positive.map((value) => value | sign), ...others];
}

/** The encodings of a type's boundary values. A vector's lanes each take them in another order. */
function valuesOf(type: string): bigint[] {
  const [, lanes = "1", lane] = /^(?:<(\d+) x )?(\w+)/.exec(type);
  const bits = bitsOf(lane);
  const scalars = (lane[0] === "i" ? integerValues : floatValues)(bits).map((value) => BigInt.asUintN(bits, value));
  return scalars.map((_, row) => {
    let packed = 0n;
    for (let index = 0; index < Number(lanes); index++) {
      packed |= scalars[(row + 3 * index) % VALUE_COUNT] << BigInt(bits * index);
    }
    return packed;
  });
}

/** A call of an overloaded intrinsic, which `programFor` declares. Each operand is a type and a value. */
export function intrinsic(result: string, name: string, overloads: readonly string[], ...operands: string[]): string {
  const suffix = (type: string) =>
    type.replace(/<(\d+) x (\w+)>/, "v$1$2").replace(/half|float|double/, (float) => `f${bitsOf(float)}`);
  return `call ${result} @llvm.${[name, ...overloads.map(suffix)].join(".")}(${operands.join(", ")})`;
}

/** Which NaN an operation gives is not specified, so a float result that is a NaN counts as 42. */
function caseFunction({ operand, result, body }: Case, index: number): string {
  const bits = bitsOf(operand);
  const load = (name: string) => `
  %${name}.at = getelementptr i${bits}, ptr @"${operand}", i32 %${name}.row
  %${name}.bits = load i${bits}, ptr %${name}.at
  %${name} = bitcast i${bits} %${name}.bits to ${operand}`;
  const lanes = /^<\d+ x /.exec(result)?.[0];
  const mask = lanes ? `${lanes}i1>` : "i1";
  const settle = /half|float|double/.test(result)
    ? `%nan = fcmp uno ${result} %r, %r
  %settled = select ${mask} %nan, ${result} ${lanes ? "zeroinitializer" : "42.0"}, ${result} %r`
    : `%settled = bitcast ${result} %r to ${result}`;
  return `define internal void @case${index}(i32 %a.row, i32 %b.row, i32 %c.row, ptr %out) nounwind {
entry:${load("a")}${load("b")}${load("c")}
  ${body}
  ${settle}
  %packed = bitcast ${result} %settled to i${bitsOf(result)}
  %whole = zext i${bitsOf(result)} %packed to i${32 * Math.ceil((bitsOf(result) + 1) / 32)}
  store i${32 * Math.ceil((bitsOf(result) + 1) / 32)} %whole, ptr %out
  ret void
}`;
}

function programFor(cases: readonly Case[]): string {
  const functions = cases.map(caseFunction).join("\n");
  const tables = [...new Set(cases.map(({ operand }) => operand))].map((type) => {
    const entries = valuesOf(type).map((value) => `i${bitsOf(type)} ${value}`);
    return `@"${type}" = internal global [${VALUE_COUNT} x i${bitsOf(type)}] [${entries.join(", ")}]`;
  });
  const declarations = new Map<string, string>();
  for (const [, result, name, operands] of functions.matchAll(/call (.+) (@llvm[\w.]+)\((.*)\)/g)) {
    declarations.set(name, `declare ${result} ${name}(${operands.replace(/ (%[\w.]+|[-\w.]+)(,|$)/g, "$2")})`);
  }
  const list = `@cases = global [${cases.length + 1} x ptr] [${cases.map((_, index) => `ptr @case${index}, `).join("")}ptr null]`;
  return [...tables, list, functions, ...declarations.values()].join("\n");
}

const driver = `
#include <stdio.h>
extern void (*cases[])(int, int, int, unsigned *);
int main(void) {
  for (int index = 0; cases[index]; index++) {
    unsigned hash = 0, out[${RESULT_WORDS}] __attribute__((aligned(8))) = {0};
    for (int a = 0; a < ${VALUE_COUNT}; a++) for (int b = 0, c = a; b < ${VALUE_COUNT}; b++) {
      if ((c += 7) >= ${VALUE_COUNT}) c -= ${VALUE_COUNT};
      cases[index](a, b, c, out);
      for (int word = 0; word < ${RESULT_WORDS}; word++) if (out[word]) hash = (hash ^ hash >> 15 ^ out[word]) * 2654435761u + word;
      hash++;
    }
    printf("%x\\n", hash);
  }
}`;

/** Names of half conversions that llc uses and libgcc spells otherwise. */
const halfAliases = `
unsigned __gnu_h2f_ieee(unsigned), __gnu_f2h_ieee(unsigned), __gnu_d2h_ieee(unsigned long long);
unsigned __aeabi_h2f(unsigned short value) { return __gnu_h2f_ieee(value); }
unsigned __aeabi_f2h(unsigned value) { return __gnu_f2h_ieee(value); }
unsigned __aeabi_d2h(unsigned long long value) { return __gnu_d2h_ieee(value); }`;

/** llc calls these for 128 bits, though libgcc lacks them, and expands the same operations on more bits itself. */
const wideHelpers = Object.entries({ udivti3: "udiv", umodti3: "urem", divti3: "sdiv", modti3: "srem" })
  .map(([name, op]) => {
    const widen = (value: string) => `%${value}.w = ${op[0] === "u" ? "z" : "s"}ext i128 %${value} to i160`;
    return `define i128 @__${name}(i128 %a, i128 %b) nounwind {
${widen("a")}\n${widen("b")}\n%w = ${op} i160 %a.w, %b.w\n%r = trunc i160 %w to i128\nret i128 %r\n}`;
  })
  .join("\n");

export function checkCases(
  t: ExecutionContext,
  cases: readonly Case[],
  machine: Machine,
  options: CompileOptions = {},
): void {
  const harness = gccObject(driver + halfAliases, machine);
  const references = programFor(cases.map((each) => ({ ...each, body: each.reference ?? each.body })));
  const expected = linkAndRun([harness, llcObject(`${references}\n${wideHelpers}`, machine)], machine);
  const actual = linkAndRun([harness, thimbleObject(programFor(cases), machine, options)], machine);
  const [wanted, got] = [expected, actual].map(({ output }) => output.trim().split("\n"));
  t.is(wanted.length, cases.length);
  const wrong = cases.filter((_, index) => got[index] !== wanted[index]);
  t.deepEqual(wrong.slice(0, 8), [], `${wrong.length} of ${cases.length} cases differ`);
}
