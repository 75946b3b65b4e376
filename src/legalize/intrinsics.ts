/** Calls of intrinsics: finds the one by name, and holds those that are about memory, the stack or whole vectors. */
import { callAttribute } from "../ir/effects.js";
import { Flag, type Instruction, type Opcode, type Prototype, type Value } from "../ir/instruction.js";
import { arrayType, i8, i32, type Type, voidType } from "../ir/types.js";
import { concatenated } from "../support/lists.js";
import { Feature } from "../target/target.js";
import { accessRegister, translateArmIntrinsic } from "./arm-intrinsics.js";
import { copyBytes, fillBytes } from "./block-memory.js";
import { startVariableArguments } from "./calls.js";
import { zeroWord } from "./emitter.js";
import { toWord } from "./integers.js";
import { type LaneIntrinsic, laneIntrinsics } from "./lane-intrinsics.js";
import { leavesOf } from "./leaves.js";
import { loadPiece, loadScalar, Place, placeOf, storePiece, storeScalar } from "./memory.js";
import { compute } from "./operations.js";
import { callRuntime, type Effects } from "./runtime.js";
import { conditionOf, constantScalar, fromWord, Scalar, Upper, wordOf, wordsOf } from "./scalar.js";
import type { Translation } from "./translation.js";
import { mapLanes, threadPointer } from "./values.js";

type Intrinsic = (translation: Translation, call: Instruction, prototype: Prototype) => readonly Scalar[] | undefined;

const TRAP = 0xfe;
const nothing: Intrinsic = () => undefined;
const firstArgument: Intrinsic = ({ values }, { operands }) => values.leaves(operands[1]);
const constant =
  (value: number): Intrinsic =>
  (_, { type }) => [constantScalar(type, value)];

function isZero(value: Value): boolean {
  return value.kind === "integer" && value.value === 0n;
}

function argumentPlace(
  { values }: Translation,
  { operands }: Instruction,
  prototype: Prototype,
  position: number,
): Place {
  const alignBytes = Number(prototype.parameterAttributes[position]?.get("align") ?? 1);
  return placeOf(values.word(operands[position + 1]), alignBytes, isZero(operands[4]) ? 0 : Flag.volatile);
}

function blockOperation(name: "memcpy" | "memmove" | "memset", mayCall: boolean): Intrinsic {
  return (translation, call, prototype) => {
    const { emitter, values } = translation;
    const to = argumentPlace(translation, call, prototype, 0);
    const length = toWord(emitter, values.scalar(call.operands[3]), Upper.zeros);
    const effects: Effects | null = mayCall ? (call.flags & Flag.tail ? "memory" : "frame") : null;
    if (name === "memset") fillBytes(emitter, to, wordOf(emitter, values.scalar(call.operands[2])), length, effects);
    else copyBytes(emitter, name, [to, argumentPlace(translation, call, prototype, 1)], length, effects);
    return undefined;
  };
}

function trap(mnemonic: string, code: number): Intrinsic {
  return ({ emitter }, call) => {
    const handler = callAttribute(call, "trap-func-name");
    if (typeof handler === "string") callRuntime(emitter, handler, voidType, [], "frame");
    else emitter.machine(mnemonic, voidType, [code], true);
    return undefined;
  };
}

/** Outer frames cannot be found without frame records, so like GCC this gives null for them. */
function ofThisFrame(op: Opcode): Intrinsic {
  return ({ emitter }, { operands: [, depth] }) => [
    fromWord(depth === undefined || isZero(depth) ? emitter.emit(op, i32, []) : zeroWord),
  ];
}

/** FLT_ROUNDS counts the modes in another order than FPSCR. */
const roundingMode: Intrinsic = ({ emitter }) => {
  if (!emitter.has(Feature.singleFloat)) return [constantScalar(i32, 1)];
  const mode = emitter.word("lshr", emitter.machine("vmrs", i32, [], true), 22);
  return [fromWord(emitter.word("and", emitter.word("add", mode, 1), 3))];
};

/** Room for the `jmp_buf` of newlib or picolibc, with the FPU's registers. */
const JUMP_BUFFER_BYTES = 192;

/** `__builtin_setjmp` has too few words for the registers, so its second one points at a real `jmp_buf` in the frame. */
function jumpBufferLink({ emitter, values }: Translation, { operands }: Instruction): Place {
  return new Place(values.word(operands[1]), 4).at(emitter, 4);
}

const setJump: Intrinsic = (translation, call) => {
  const { emitter } = translation;
  const buffer = emitter.stackSlot(arrayType(i8, JUMP_BUFFER_BYTES), 8);
  storePiece(emitter, jumpBufferLink(translation, call), i32, buffer);
  return callRuntime(emitter, "setjmp", i32, [fromWord(buffer)], "returns twice");
};

const longJump: Intrinsic = (translation, call) => {
  const buffer = loadScalar(translation.emitter, jumpBufferLink(translation, call), i32);
  return callRuntime(translation.emitter, "longjmp", voidType, [buffer, constantScalar(i32, 1)], "frame");
};

/** The places of a masked access's lanes. Before LLVM 22 the alignment is an argument, and then an attribute. */
function lanePlaces(
  { emitter, values }: Translation,
  call: Instruction,
  prototype: Prototype,
  position: number,
  type: Type,
): Place[] {
  const [address, next] = call.operands.slice(position + 1);
  const alignBytes =
    next.kind === "integer" ? next.word : Number(prototype.parameterAttributes[position]?.get("align") ?? 1);
  const addresses = values.leaves(address);
  return leavesOf(type).map(({ type: { bits } }, lane) => {
    if (address.type.kind === "vector") return new Place(addresses[lane].top, Math.max(1, alignBytes));
    if (bits % 8 !== 0 && type.bits !== bits) emitter.refuse("a masked access to lanes that share bytes");
    return new Place(addresses[0].top, alignBytes).at(emitter, (lane * bits) / 8);
  });
}

const maskedLoad: Intrinsic = (translation, call, prototype) => {
  const { emitter, values } = translation;
  const [mask, others] = call.operands.slice(-2).map((operand) => values.leaves(operand));
  return lanePlaces(translation, call, prototype, 0, call.type).map((place, lane) => {
    const { type } = others[lane];
    const load = (): readonly Value[] => loadScalar(emitter, place, type).parts;
    return new Scalar(type, emitter.when(conditionOf(emitter, mask[lane]), load, wordsOf(emitter, others[lane])));
  });
};

const maskedStore: Intrinsic = (translation, call, prototype) => {
  const { emitter, values } = translation;
  const stored = call.operands[1];
  const [lanes, mask] = [stored, call.operands[call.operands.length - 1]].map((operand) => values.leaves(operand));
  for (const [lane, place] of lanePlaces(translation, call, prototype, 1, stored.type).entries()) {
    emitter.when(conditionOf(emitter, mask[lane]), () => {
      storeScalar(emitter, place, lanes[lane]);
      return [];
    });
  }
  return undefined;
};

// biome-ignore format: a table
const intrinsics: ReadonlyMap<string, Intrinsic> = new Map<string, Intrinsic>([
  ["lifetime.start", nothing], ["lifetime.end", nothing], ["invariant.end", nothing], ["assume", nothing],
  ["experimental.noalias.scope.decl", nothing], ["sideeffect", nothing], ["donothing", nothing], ["prefetch", nothing],
  ["dbg.value", nothing], ["dbg.declare", nothing], ["dbg.label", nothing], ["dbg.assign", nothing], ["dbg.addr", nothing],
  ["var.annotation", nothing], ["codeview.annotation", nothing], ["pseudoprobe", nothing], ["fake.use", nothing],
  ["va_end", nothing], ["annotation", firstArgument], ["ptr.annotation", firstArgument],
  ["invariant.start", constant(0)], ["is.constant", constant(0)], ["readcyclecounter", constant(0)],
  ["readsteadycounter", constant(0)], ["get.dynamic.area.offset", constant(0)],
  ["allow.runtime.check", constant(1)], ["allow.ubsan.check", constant(1)], ["experimental.widenable.condition", constant(1)],
  ["objectsize", (_, { type, operands }) => [constantScalar(type, isZero(operands[2]) ? -1 : 0)]],
  ["memcpy", blockOperation("memcpy", true)], ["memcpy.inline", blockOperation("memcpy", false)],
  ["memset", blockOperation("memset", true)], ["memset.inline", blockOperation("memset", false)],
  ["memmove", blockOperation("memmove", true)],
  ["masked.load", maskedLoad], ["masked.gather", maskedLoad], ["masked.store", maskedStore], ["masked.scatter", maskedStore],
  ["trap", trap("udf", TRAP)], ["ubsantrap", trap("udf", TRAP)], ["debugtrap", trap("bkpt", 0)],
  ["returnaddress", ofThisFrame("returnaddress")], ["frameaddress", ofThisFrame("frameaddress")],
  ["sponentry", ofThisFrame("incomingarea")], ["eh.dwarf.cfa", ofThisFrame("incomingarea")],
  ["stacksave", ofThisFrame("stacksave")],
  ["stackrestore", ({ emitter, values }, { operands }) => void emitter.emit("stackrestore", voidType, [values.word(operands[1])])],
  ["va_start", (translation, { operands }) => void startVariableArguments(translation, translation.values.word(operands[1]))],
  ["va_copy", ({ emitter, values }, { operands: [, to, from] }) =>
    void storePiece(emitter, new Place(values.word(to), 4), i32, loadPiece(emitter, new Place(values.word(from), 4), i32))],
  ["eh.sjlj.setjmp", setJump], ["eh.sjlj.longjmp", longJump],
  ["thread.pointer", ({ emitter }) => [threadPointer(emitter)]],
  ["get.rounding", roundingMode], ["flt.rounds", roundingMode],
  ["clear_cache", ({ emitter, values }, { operands }) =>
    callRuntime(emitter, "__clear_cache", voidType, operands.slice(1).map((operand) => values.scalar(operand)), "frame")],
  ["load.relative", ({ emitter, values }, { operands: [, table, offset] }) => {
    const entry = emitter.word("add", values.word(table), values.word(offset));
    return [fromWord(emitter.word("add", values.word(table), loadPiece(emitter, new Place(entry, 4), i32)))];
  }],
  ["read_register", ({ emitter }, { operands }) => accessRegister(emitter, operands[1], null)],
  ["read_volatile_register", ({ emitter }, { operands }) => accessRegister(emitter, operands[1], null)],
  ["write_register", ({ emitter, values }, { operands }) => accessRegister(emitter, operands[1], values.word(operands[2]))],
  ["vector.reverse", ({ values }, { operands }) => values.leaves(operands[1]).toReversed()],
]);

function overLanes(intrinsic: LaneIntrinsic): Intrinsic {
  return ({ emitter, values }, { type, operands }) => {
    const firstType = type.kind === "struct" ? type.fields[0] : type;
    const lanes = leavesOf(firstType);
    const actuals = operands.slice(1).map((operand) => values.leaves(operand));
    const results = mapLanes(lanes.length, actuals, (scalars) => {
      const result = intrinsic(emitter, scalars, lanes[0].type);
      return result instanceof Scalar ? [result] : result;
    });
    return concatenated(results[0].map((_, field) => results.map((fields) => fields[field])));
  };
}

// biome-ignore format: a table
const reducedIntrinsics: ReadonlyMap<string, string> = new Map([
  ["fmax", "maxnum"], ["fmin", "minnum"], ["fmaximum", "maximum"], ["fminimum", "minimum"],
]);

/** Combines the start value, if there is one, and the lanes, in order. */
function reduction(name: string): Intrinsic {
  const intrinsic = laneIntrinsics.get(reducedIntrinsics.get(name) ?? name);
  const operation = { op: name as Opcode, flags: 0, predicate: null, accessType: voidType };
  return ({ emitter, values }, { type, operands }) => [
    operands
      .slice(1)
      .flatMap((operand) => values.leaves(operand))
      .reduce((total, lane) =>
        intrinsic
          ? (intrinsic(emitter, [total, lane], type) as Scalar)
          : compute(emitter, operation, type, [total, lane]),
      ),
  ];
}

const TYPE_SUFFIXES = /(\.(v\d+)?([if]\d+|p\d+\w*))+$/;

function findIntrinsic(fullName: string): Intrinsic {
  const name = fullName.slice("llvm.".length).replace(TYPE_SUFFIXES, "");
  const lane = laneIntrinsics.get(name);
  if (lane !== undefined) return overLanes(lane);
  if (name.startsWith("vector.reduce.")) return reduction(name.slice("vector.reduce.".length));
  if (!name.startsWith("arm."))
    return intrinsics.get(name) ?? (({ emitter }) => emitter.refuse(`the intrinsic '${fullName}'`));
  return ({ emitter, values }, call, prototype) => {
    const operands = call.operands.slice(1).flatMap((operand) => values.leaves(operand));
    return translateArmIntrinsic(emitter, name.slice("arm.".length), call, prototype, operands);
  };
}

const byFullName = new Map<string, Intrinsic>();

export function translateIntrinsic(
  translation: Translation,
  name: string,
  call: Instruction,
  prototype: Prototype,
): readonly Scalar[] {
  let intrinsic = byFullName.get(name);
  if (intrinsic === undefined) {
    intrinsic = findIntrinsic(name);
    byFullName.set(name, intrinsic);
  }
  return intrinsic(translation, call, prototype) ?? [];
}
