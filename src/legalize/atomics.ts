/**
 * Atomic operations. An aligned access of up to a word is atomic by itself, so it is a volatile one between barriers.
 * An exclusive loop is one piece of assembly, so that no spill can come between its load and its store. Everything
 * else calls the `__atomic` library.
 */
import { Flag, type Instruction, type Ordering, type Value } from "../ir/instruction.js";
import { i1, i32, integerType, storeBytes, type Type, voidType } from "../ir/types.js";
import { fail } from "../support/errors.js";
import { Feature } from "../target/target.js";
import type { Emitter } from "./emitter.js";
import { callMaths, floatArithmetic, orderedExtreme } from "./floats.js";
import { emitAssembly } from "./inline-assembly.js";
import { addOrSubtract, bitwise, compare, compareWith, extreme } from "./integers.js";
import { loadScalar, Place, storeScalar, temporary } from "./memory.js";
import { saturating } from "./overflow.js";
import { callRuntime } from "./runtime.js";
import {
  conditionOf,
  constantOf,
  constantScalar,
  fromCondition,
  fromWord,
  retyped,
  Scalar,
  selectScalar,
  Upper,
  wordOf,
} from "./scalar.js";
import type { Translation } from "./translation.js";

const FULL_SYSTEM = 15;

/** C's memory_order values. */
const orderNumbers = { unordered: 0, monotonic: 0, acquire: 2, release: 3, acq_rel: 4, seq_cst: 5 } as const;

/** By operation: the instructions that put the new value in $1, from the old one in $0 and the operand in $4. */
const exclusiveUpdates: ReadonlyMap<string, string> = new Map([
  ["add", "adds $1, $0, $4"],
  ["sub", "subs $1, $0, $4"],
  ["and", "mov $1, $0\nands $1, $4"],
  ["or", "mov $1, $0\norrs $1, $4"],
  ["xor", "mov $1, $0\neors $1, $4"],
  ["nand", "mov $1, $0\nands $1, $4\nmvns $1, $1"],
]);

// biome-ignore lint/suspicious/noTemplateCurlyInString: inline assembly's own syntax for a unique number
const RETRY = ".Latomic${:uid}";

/** One access, on the integer type of its width. */
class Access {
  readonly sizeBytes: number;
  /** The size, if it is one that instructions and the sized library functions handle at this alignment. */
  readonly isRegular: boolean;
  readonly isPlain: boolean;
  readonly isExclusive: boolean;
  /** The IR promises lock-free `__sync` functions in place of the exclusives that this CPU lacks. */
  readonly usesSync: boolean;

  constructor(
    private readonly emitter: Emitter,
    readonly type: Type,
    readonly place: Place,
    private readonly orderings: readonly Ordering[],
  ) {
    this.sizeBytes = storeBytes(type);
    this.isRegular = [1, 2, 4, 8].includes(this.sizeBytes) && place.alignBytes >= this.sizeBytes;
    this.isPlain = this.isRegular && this.sizeBytes <= 4;
    this.isExclusive = this.isPlain && emitter.has(Feature.baseline);
    const features = emitter.subject.prototype.attributes.get("target-features");
    this.usesSync =
      this.isPlain && !this.isExclusive && typeof features === "string" && features.includes("+atomics-32");
  }

  private barrierFor(...kinds: Ordering[]): void {
    if (this.orderings.some((ordering) => kinds.includes(ordering)))
      this.emitter.machine("dmb", voidType, [FULL_SYSTEM], true);
  }

  private betweenBarriers<Result>(operate: () => Result): Result {
    this.barrierFor("release", "acq_rel", "seq_cst");
    const result = operate();
    this.barrierFor("acquire", "acq_rel", "seq_cst");
    return result;
  }

  private spilled(value: Scalar): Place {
    const slot = temporary(this.emitter, this.type);
    storeScalar(this.emitter, slot, value);
    return slot;
  }

  /** The sized functions take and give values; the general ones take the size first, and addresses for both. */
  private callLibrary(name: string, before: readonly Scalar[], value: Scalar | null, result: Type): Scalar {
    const { emitter, type } = this;
    const orders = this.orderings.map((ordering) => constantScalar(i32, orderNumbers[ordering]));
    const leading = [fromWord(this.place.address), ...before];
    if (this.isRegular) {
      return callRuntime(
        emitter,
        `__atomic_${name}_${this.sizeBytes}`,
        result,
        [...leading, ...(value ? [value] : []), ...orders],
        "frame",
      )[0];
    }
    const output = result === type ? temporary(emitter, type) : null;
    const addresses = [value && this.spilled(value), output].flatMap((slot) => (slot ? fromWord(slot.address) : []));
    const operands = [constantScalar(i32, this.sizeBytes), ...leading, ...addresses, ...orders];
    const [answer] = callRuntime(emitter, `__atomic_${name}`, output ? voidType : result, operands, "frame");
    return output ? loadScalar(emitter, output, type) : answer;
  }

  private callSync(name: string, values: readonly Scalar[]): Scalar {
    const operands = [fromWord(this.place.address), ...values];
    return this.betweenBarriers(
      () => callRuntime(this.emitter, `__sync_${name}_${this.sizeBytes}`, this.type, operands, "frame")[0],
    );
  }

  private exclusively(
    body: string,
    stored: string,
    status: string,
    constraints: string,
    words: readonly Value[],
  ): Scalar {
    const suffix = ["b", "h", ""][this.sizeBytes >> 1];
    const resultCount = constraints.split("=").length - 1;
    const address = `[$${resultCount}]`;
    const store = `strex${suffix} ${status}, ${stored}, ${address}\ncmp ${status}, #0\nbne ${RETRY}\n${RETRY}.end:`;
    const text = `${RETRY}:\nldrex${suffix} $0, ${address}\n${body}\n${store}`;
    const [old] = this.betweenBarriers(() =>
      emitAssembly(this.emitter, text, `${constraints},~{cc},~{memory}`, resultCount, [this.place.address, ...words]),
    );
    return new Scalar(this.type, [old], Upper.zeros);
  }

  load(): Scalar {
    if (!this.isPlain) return this.callLibrary("load", [], null, this.type);
    const value = loadScalar(this.emitter, this.place, this.type);
    this.barrierFor("acquire", "seq_cst");
    return value;
  }

  store(value: Scalar): void {
    if (this.isPlain) this.betweenBarriers(() => storeScalar(this.emitter, this.place, value));
    else this.callLibrary("store", [], value, voidType);
  }

  /** The old value, and whether it was replaced. */
  compareAndExchange(expected: Scalar, desired: Scalar): [Scalar, Scalar] {
    const { emitter } = this;
    if (this.isExclusive) {
      const words = [wordOf(emitter, expected, Upper.zeros), wordOf(emitter, desired)];
      const old = this.exclusively(`cmp $0, $3\nbne ${RETRY}.end`, "$4", "$1", "=&l,=&l,l,l,l", words);
      return [old, fromCondition(emitter.test("eq", old.top, words[0]))];
    }
    if (this.usesSync) {
      const old = this.callSync("val_compare_and_swap", [expected, desired]);
      return [old, fromCondition(compare(emitter, "eq", old, expected))];
    }
    const slot = this.spilled(expected);
    const replaced = this.callLibrary("compare_exchange", [fromWord(slot.address)], desired, i1);
    return [loadScalar(emitter, slot, this.type), replaced];
  }

  /** The old value; null if only a loop round `compareAndExchange` can do it. */
  modify(operation: string, value: Scalar): Scalar | null {
    const update = exclusiveUpdates.get(operation);
    if (operation !== "xchg" && (update === undefined || !this.isRegular)) return null;
    if (this.usesSync)
      return this.callSync(update === undefined ? "lock_test_and_set" : `fetch_and_${operation}`, [value]);
    if (!this.isExclusive)
      return this.callLibrary(operation === "xchg" ? "exchange" : `fetch_${operation}`, [], value, this.type);
    const words = [wordOf(this.emitter, value)];
    if (update === undefined) return this.exclusively("", "$3", "$1", "=&l,=&l,l,l", words);
    const isImmediate = (operation === "add" || operation === "sub") && (constantOf(value) ?? 8n) < 8n;
    return this.exclusively(update, "$1", "$2", `=&l,=&l,=&l,l,${isImmediate ? "i" : "l"}`, words);
  }
}

// biome-ignore format: a table
function updated(emitter: Emitter, operation: string, old: Scalar, value: Scalar): Scalar {
  const constant = (number: number): Scalar => constantScalar(old.type, number);
  const step = (by: number): Scalar => addOrSubtract(emitter, "add", old, constant(by));
  switch (operation) {
    case "add": case "sub": return addOrSubtract(emitter, operation, old, value);
    case "and": case "or": case "xor": return bitwise(emitter, operation, old, value);
    case "nand": return bitwise(emitter, "xor", bitwise(emitter, "and", old, value), constant(-1));
    case "max": return extreme(emitter, "sgt", old, value);
    case "min": return extreme(emitter, "slt", old, value);
    case "umax": return extreme(emitter, "ugt", old, value);
    case "umin": return extreme(emitter, "ult", old, value);
    case "fadd": case "fsub": return floatArithmetic(emitter, operation, old, value);
    case "fmax": case "fmin": return callMaths(emitter, operation, [old, value]);
    case "fmaximum": case "fminimum": return orderedExtreme(emitter, operation === "fminimum", false, old, value);
    case "usub_sat": return saturating(emitter, "sub", false, old, value);
    case "usub_cond": return selectScalar(emitter, compare(emitter, "uge", old, value), addOrSubtract(emitter, "sub", old, value), old);
    case "uinc_wrap": return selectScalar(emitter, compare(emitter, "uge", old, value), constant(0), step(1));
    case "udec_wrap": {
      const wraps = emitter.logic("or", compareWith(emitter, "eq", old, 0), compare(emitter, "ugt", old, value));
      return selectScalar(emitter, wraps, value, step(-1));
    }
    default: return emitter.refuse(`'atomicrmw ${operation}'`);
  }
}

function modifyInLoop(emitter: Emitter, access: Access, operation: string, value: Scalar): Scalar {
  const { type } = access;
  const last = emitter.loop(loadScalar(emitter, access.place, type).parts, (current) => {
    const old = new Scalar(type, current, Upper.zeros);
    const desired = updated(emitter, operation, retyped(emitter, old, value.type), value);
    const [seen, replaced] = access.compareAndExchange(old, retyped(emitter, desired, type));
    return [seen.parts.slice(), emitter.not(conditionOf(emitter, replaced))];
  });
  return new Scalar(type, last, Upper.zeros);
}

/** A fence, cmpxchg, atomicrmw, or atomic load or store. */
export function translateAtomic({ emitter, values }: Translation, instruction: Instruction): Scalar[] {
  const { op, operands, detail } = instruction;
  if (detail?.kind !== "atomic") return fail("not an atomic operation");
  if (op === "fence") {
    if (detail.singleThread) emitAssembly(emitter, "", "~{memory}", 0, []);
    else emitter.machine("dmb", voidType, [FULL_SYSTEM], true);
    return [];
  }
  const moved = op === "load" ? instruction.type : operands[op === "store" ? 0 : 1].type;
  if (moved.kind === "vector") emitter.refuse("an atomic operation on a vector");
  const type = integerType(moved.bits);
  const place = new Place(
    values.word(operands[op === "store" ? 1 : 0]),
    instruction.alignBytes || moved.sizeBytes,
    Flag.volatile,
  );
  const accessWith = (...orderings: Ordering[]): Access => new Access(emitter, type, place, orderings);
  const encoding = (position: number): Scalar => retyped(emitter, values.scalar(operands[position]), type);
  if (op === "load") return [retyped(emitter, accessWith(detail.ordering).load(), moved)];
  if (op === "store") {
    accessWith(detail.ordering).store(encoding(0));
    return [];
  }
  const exchanger = accessWith(detail.ordering, detail.failureOrdering ?? "monotonic");
  if (op === "cmpxchg") {
    const [old, replaced] = exchanger.compareAndExchange(encoding(1), encoding(2));
    return [retyped(emitter, old, moved), replaced];
  }
  const old = accessWith(detail.ordering).modify(detail.operation, encoding(1));
  return [
    retyped(emitter, old ?? modifyInLoop(emitter, exchanger, detail.operation, values.scalar(operands[1])), moved),
  ];
}
