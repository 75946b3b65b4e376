/** Operands and constants. The text gives a value's type apart from the value, so most wait to be told it. */
import { constantExpression } from "../constant-expressions.js";
import {
  type Constant,
  falseConstant,
  floatConstant,
  integerConstant,
  trueConstant,
  undefinedConstant,
  wordConstant,
  zeroConstant,
} from "../constants.js";
import { doubleBits, narrowFromDouble } from "../float-bits.js";
import { type IntegerPredicate, isLocal, type Opcode, type Value } from "../instruction.js";
import { constantOffsetBytes } from "../memory.js";
import type { GlobalValue } from "../module.js";
import { arrayType, halfType, i1, i8, i32, pointerType, structType, type Type, vectorType } from "../types.js";
import { comparisonType, describeType, indexingFault, isSized, isValidCast, laneType } from "../typing.js";
import type { Reader } from "./reader.js";
import { type Name, readName, stringBytes } from "./tokens.js";
import { isCurrentExpression } from "./upgrade.js";

type Keyword = "null" | "true" | "false" | "zeroinitializer" | "undef" | "poison";
export type Operand = Value | number | bigint | Keyword | ((type: Type) => Value);
export type CastOpcode = Opcode | "ptrtoaddr";

function keywordValue(keyword: Keyword, type: Type): Constant | null {
  if (keyword === "true") return trueConstant;
  if (keyword === "false") return falseConstant;
  if (keyword === "null") return zeroConstant(pointerType);
  if (!isSized(type)) return null;
  return keyword === "zeroinitializer" ? zeroConstant(type) : undefinedConstant(type, keyword);
}

export function resolve(reader: Reader, type: Type, operand: Operand, start: number): Value {
  let value: Value | null;
  if (typeof operand === "object") value = operand;
  else if (typeof operand === "function") value = operand(type);
  else if (typeof operand === "string") value = keywordValue(operand, type);
  else if (type.kind === "integer") return integerConstant(type, operand);
  else return reader.fail(`the integer ${operand} is not a value of type ${describeType(type)}`, start);
  if (value !== null && value.type === type) return value;
  const found = value === null ? `'${operand}'` : `one of type ${describeType(value.type)}`;
  return reader.fail(`expected a value of type ${describeType(type)}, but found ${found}`, start);
}

export function asConstant(reader: Reader, value: Value, start: number): Constant {
  return isLocal(value) ? reader.fail("a constant cannot contain a local value", start) : value;
}

export function castOpcode(written: CastOpcode): Opcode {
  return written === "ptrtoaddr" ? "ptrtoint" : written;
}

function floatValue(reader: Reader, type: Type, text: string, start: number): Value {
  if (type.kind !== "float") return reader.fail(`${text} is not a value of type ${describeType(type)}`, start);
  const isHalf = text.startsWith("0xH");
  const written = text.startsWith("0x") ? BigInt(text.replace("H", "")) : doubleBits(Number(text));
  if (written >> (isHalf ? 16n : 64n) !== 0n) reader.fail("this floating-point constant has too many digits", start);
  if (isHalf) return floatConstant(halfType, written);
  const bits = narrowFromDouble(type, written);
  if (bits === null) reader.fail(`${text} is not exactly a ${type.name}; write its hexadecimal form`, start);
  return floatConstant(type, bits);
}

function aggregateActions(reader: Reader) {
  function aggregate(type: Type, values: readonly Value[], start: number): Constant {
    if (values.length === 0) return zeroConstant(type);
    return { kind: "aggregate", type, elements: values.map((value) => asConstant(reader, value, start)) };
  }

  function sequence(make: typeof arrayType, values: readonly Value[], start: number): Operand {
    if (values.length === 0) return (type) => zeroConstant(arrayType(type.kind === "array" ? type.element : i8, 0));
    const { type } = values[0];
    if (values.some((value) => value.type !== type)) reader.fail("these elements have different types", start);
    return aggregate(make(type, values.length), values, start);
  }

  const typesOf = (values: readonly Value[]): Type[] => values.map((value) => value.type);

  return {
    Value_array: (values: readonly Value[], start: number): Operand => sequence(arrayType, values, start),
    Value_vector: (values: readonly Value[], start: number): Operand => sequence(vectorType, values, start),
    Value_struct: (values: readonly Value[], start: number): Operand =>
      aggregate(structType(typesOf(values)), values, start),
    Value_packed: (values: readonly Value[], start: number): Operand =>
      aggregate(structType(typesOf(values), true), values, start),

    Value_splat(lane: Value, start: number): Operand {
      return (type) => {
        const length = type.kind === "vector" ? type.length : reader.fail("splat needs a vector type", start);
        return aggregate(vectorType(lane.type, length), new Array(length).fill(lane), start);
      };
    },

    Value_bytes(contents: string): Operand {
      const bytes = stringBytes(contents);
      return { kind: "bytes", type: arrayType(i8, bytes.length), bytes };
    },
  };
}

function expressionActions(reader: Reader) {
  const constants = (values: readonly Value[], start: number): Constant[] =>
    values.map((value) => asConstant(reader, value, start));

  const expression: typeof constantExpression = (op, type, operands, predicate) => {
    if (reader.scope !== null && !isCurrentExpression(op)) reader.scope.hasOldExpressions = true;
    return constantExpression(op, type, operands, predicate);
  };

  return {
    ConstantExpression_element(
      _: unknown,
      type: Type,
      base: Value,
      indices: readonly Value[],
      start: number,
    ): Constant {
      const operands = constants([base, ...indices], start);
      const fault = indexingFault(type, operands);
      if (fault !== null) reader.fail(fault, start);
      const offsetBytes = base.type === pointerType ? constantOffsetBytes({ operands, accessType: type }) : null;
      if (offsetBytes !== null) {
        return expression("getelementptr", pointerType, [operands[0], wordConstant(offsetBytes)]);
      }
      if (base.type !== pointerType || type !== i8 || indices[0].type !== i32) {
        reader.fail("a constant getelementptr with a vector or a scaled address as an operand is not supported", start);
      }
      return expression("getelementptr", pointerType, operands);
    },

    ConstantExpression_cast(written: CastOpcode, _: unknown, value: Value, type: Type, start: number): Constant {
      if (!isValidCast(castOpcode(written), value.type, type)) {
        reader.fail(`${written} cannot turn ${describeType(value.type)} into ${describeType(type)}`, start);
      }
      return expression(castOpcode(written), type, constants([value], start));
    },

    ConstantExpression_binary(op: Opcode, _: unknown, left: Value, right: Value, start: number): Constant {
      if (left.type !== right.type || laneType(left.type).kind !== (op.startsWith("f") ? "float" : "integer")) {
        reader.fail(`${op} cannot combine ${describeType(left.type)} and ${describeType(right.type)}`, start);
      }
      return expression(op, left.type, constants([left, right], start));
    },

    ConstantExpression_compare(predicate: IntegerPredicate, left: Value, right: Value, start: number): Constant {
      const { kind } = laneType(left.type);
      if (left.type !== right.type || (kind !== "integer" && kind !== "pointer")) {
        reader.fail(`icmp cannot compare ${describeType(left.type)} and ${describeType(right.type)}`, start);
      }
      return expression("icmp", comparisonType(left.type), constants([left, right], start), predicate);
    },

    ConstantExpression_select(condition: Value, left: Value, right: Value, start: number): Constant {
      if (condition.type !== i1 || left.type !== right.type)
        reader.fail("select needs an i1 and two alike values", start);
      return expression("select", left.type, constants([condition, left, right], start));
    },
  };
}

export function valueActions(reader: Reader) {
  return {
    ...aggregateActions(reader),
    ...expressionActions(reader),

    TypedValue: (type: Type, operand: Operand, start: number): Value => resolve(reader, type, operand, start),

    local(start: number, end: number): Operand {
      const name = readName(reader, start + 1, end);
      const scope = reader.scope ?? reader.fail(`%${name} is used outside a function`, start);
      return scope.values.get(name) ?? ((type) => scope.standIn(name, type, start));
    },

    global(start: number, end: number): GlobalValue {
      const name = readName(reader, start + 1, end);
      return reader.globals.get(name) ?? reader.fail(`@${name} is not defined or declared`, start);
    },

    float(start: number, end: number): Operand {
      return (type) => floatValue(reader, type, reader.text.slice(start, end), start);
    },

    Value_same: (_: string, global: GlobalValue): Operand => global,

    Value_block(subject: GlobalValue, label: Name, start: number): Operand {
      const scope = reader.scopes.get(subject) ?? reader.fail(`@${subject.name} is not a function with a body`, start);
      const block = scope.block(label, start);
      block.addressTaken = true;
      return { kind: "blockaddress", type: pointerType, block };
    },
  };
}
