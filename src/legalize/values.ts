/** What each value of the source has become. */
import {
  addressConstant,
  type Constant,
  type ExpressionConstant,
  wordConstant,
  zeroConstant,
} from "../ir/constants.js";
import { type Instruction, isLocal, type Local, type Value } from "../ir/instruction.js";
import type { GlobalValue, IrFunction } from "../ir/module.js";
import { i8, i32, pointerType, type Type } from "../ir/types.js";
import { fail, present } from "../support/errors.js";
import type { Emitter } from "./emitter.js";
import { isScalarType, leavesOf } from "./leaves.js";
import { compute } from "./operations.js";
import { pack, unpack } from "./packing.js";
import { callRuntime } from "./runtime.js";
import { constantScalar, Scalar, Upper, undefinedWord, wordCount } from "./scalar.js";

/** A function stands for a value that is fetched afresh at each use. */
export type Translated = Scalar | readonly Scalar[] | (() => readonly Scalar[]);

export function threadPointer(emitter: Emitter): Scalar {
  return callRuntime(emitter, "__aeabi_read_tp", pointerType, [])[0];
}

/** Applies a scalar operation to each lane; an operand that is not a vector is the same for all. */
export function mapLanes<Result>(
  count: number,
  operands: readonly (readonly Scalar[])[],
  operate: (lanes: Scalar[]) => Result,
): Result[] {
  const results: Result[] = [];
  for (let lane = 0; lane < count; lane++) results.push(operate(operands.map((lanes) => lanes[lane] ?? lanes[0])));
  return results;
}

export class Values {
  private readonly locals: (Translated | undefined)[];

  constructor(
    private readonly emitter: Emitter,
    source: IrFunction,
  ) {
    this.locals = new Array(source.valueCount);
  }

  define(local: Local, value: Translated): void {
    this.locals[local.id] = value;
  }

  /** Null for a local that is not translated yet, or that is not one scalar. */
  known(local: Local): Scalar | null {
    const value = this.locals[local.id];
    return value instanceof Scalar ? value : null;
  }

  scalar(value: Value): Scalar {
    if (!isLocal(value)) return this.constant(value);
    const translated = this.locals[value.id];
    return translated instanceof Scalar ? translated : this.leaves(value)[0];
  }

  /** An i32 or a pointer. */
  word(value: Value): Value {
    return this.scalar(value).parts[0];
  }

  leaves(value: Value): readonly Scalar[] {
    if (!isLocal(value)) return isScalarType(value.type) ? [this.constant(value)] : this.constantLeaves(value);
    const translated = present(this.locals[value.id], "an operand's translation");
    return translated instanceof Scalar ? [translated] : typeof translated === "function" ? translated() : translated;
  }

  /** An operation or constant expression that involves vectors or aggregates. */
  computeLeaves(source: Instruction | ExpressionConstant): readonly Scalar[] {
    const { emitter } = this;
    const operands = source.operands.map((operand) => this.leaves(operand));
    if (source.op === "bitcast") return unpack(emitter, pack(emitter, operands[0]), source.type);
    const { op, predicate } = source;
    const operation = source.kind === "instruction" ? source : { op, predicate, flags: 0, accessType: i8 };
    const leaves = leavesOf(source.type);
    let position = 0;
    return mapLanes(leaves.length, operands, (lanes) => compute(emitter, operation, leaves[position++].type, lanes));
  }

  private address(global: GlobalValue, offsetBytes: number): Value {
    const { emitter } = this;
    if (!global.threadLocal) return emitter.word("add", addressConstant(global, 0, i32), offsetBytes);
    const offset = emitter.emit("threadoffset", i32, [addressConstant(global, 0, i32)]);
    return emitter.word("add", emitter.word("add", threadPointer(emitter).top, offset), offsetBytes);
  }

  private constant(constant: Constant): Scalar {
    const { type } = constant;
    switch (constant.kind) {
      case "integer":
        if (type.bits > 32) return constantScalar(type, constant.value);
        return new Scalar(
          type,
          [wordConstant(constant.word)],
          constant.word >> (type.bits - 1) ? Upper.zeros : Upper.both,
        );
      case "float":
        return constantScalar(type, constant.bits);
      case "zero":
        return constantScalar(type, 0);
      case "undef":
      case "poison":
        return undefinedScalar(type, constant.kind);
      case "address":
        return new Scalar(type, [this.address(constant.global, constant.offsetBytes)]);
      case "function":
      case "variable":
      case "alias":
        return new Scalar(type, [this.address(constant, 0)]);
      case "blockaddress":
        return new Scalar(type, [{ ...constant, type: i32 }]);
      case "expression":
        return this.computeLeaves(constant)[0];
      default:
        return this.emitter.refuse(`${constant.kind} as an operand`);
    }
  }

  private constantLeaves(constant: Constant): readonly Scalar[] {
    switch (constant.kind) {
      case "aggregate":
        return constant.elements.flatMap((element) => this.leaves(element));
      case "bytes":
        return Array.from(constant.bytes, (byte) => constantScalar(i8, byte));
      case "zero":
        return leavesOf(constant.type).map(({ type }) => this.constant(zeroConstant(type)));
      case "undef":
      case "poison":
        return leavesOf(constant.type).map(({ type }) => undefinedScalar(type, constant.kind));
      case "expression":
        return this.computeLeaves(constant);
      default:
        return fail(`${constant.kind} is not an aggregate`);
    }
  }
}

/** Extending undef gives a value whose upper bits are defined, but extending poison gives poison. */
function undefinedScalar(type: Type, kind: string): Scalar {
  return new Scalar(
    type,
    new Array(wordCount(type)).fill(undefinedWord),
    kind === "poison" ? Upper.both : Upper.garbage,
  );
}
