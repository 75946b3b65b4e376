/** A large program of small modules, in which each function has a few look-alikes in other modules. */
import { mix } from "../../src/support/hash.js";

const FUNCTIONS_PER_MODULE = 4;
const GROUP_SIZE = 5;
const OPERATIONS = ["add", "xor", "mul", "lshr", "and", "shl", "or", "sub", "ashr"];
const STEP_COUNT = 10;

/** Functions of one `kind` differ only in `constant`. */
function definition(name: string, kind: number, constant: number): string {
  const steps = Array.from({ length: STEP_COUNT }, (_, at) => {
    const random = mix(mix(kind, at), 1) >>> 4;
    const type = `i${8 << ((random >> 8) % 3)}`;
    const word = type === "i32" ? "bitcast" : (random >> 12) % 2 ? "zext" : "sext";
    return `  %p${at} = getelementptr ${type}, ptr %p, i32 ${(random >> 16) % 8}
  %l${at} = load ${type}, ptr %p${at}
  %w${at} = ${word} ${type} %l${at} to i32
  %v${at + 1} = ${OPERATIONS[random % OPERATIONS.length]} i32 %v${at}, %w${at}`;
  });
  return `define i32 @${name}(ptr %p, i32 %x) noinline {
  %v0 = add i32 %x, ${constant}
${steps.join("\n")}
  ret i32 %v${STEP_COUNT}
}`;
}

/** Module `at` of `count`. Its entry calls its own functions and the next module's entry. The first has `main`. */
export function moduleText(at: number, count: number, firstConstant = 1): string {
  const slots = Array.from({ length: FUNCTIONS_PER_MODULE }, (_, slot) => slot);
  const groupCount = count / GROUP_SIZE;
  // Each slot deals the modules into groups in its own way.
  const kindOf = (slot: number) =>
    slot * count + (((at % groupCount) + slot * Math.floor(at / groupCount)) % groupCount);
  const calls = slots.map((slot) => `  %r${slot + 1} = call i32 @f${at}_${slot}(ptr %p, i32 %r${slot})`);
  const last = `%r${FUNCTIONS_PER_MODULE}`;
  return `target triple = "thumbv7m-none-eabi"
${slots.map((slot) => definition(`f${at}_${slot}`, kindOf(slot), slot === 0 ? firstConstant : 1 + (at % 3))).join("\n")}
${at + 1 < count ? `declare i32 @entry${at + 1}(ptr, i32)` : ""}
define i32 @${at === 0 ? "main" : `entry${at}`}(ptr %p, i32 %r0) {
${calls.join("\n")}
  %result = ${at + 1 < count ? `tail call i32 @entry${at + 1}(ptr %p, i32 ${last})` : `add i32 ${last}, 1`}
  ret i32 %result
}
`;
}
