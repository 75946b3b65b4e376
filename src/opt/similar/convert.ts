/** Passing a scalar through a place of another type. */
import type { Builder } from "../../ir/builder.js";
import { undefinedConstant } from "../../ir/constants.js";
import type { Opcode, Value } from "../../ir/instruction.js";
import { integerType, type Type } from "../../ir/types.js";
import { foldInstruction, isUndefined } from "../fold.js";

function cast(builder: Builder, op: Opcode, value: Value, type: Type): Value {
  if (value.type === type) return value;
  const made = builder.emit(op, type, [value]);
  const folded = foldInstruction(made);
  if (folded !== null) made.erase();
  return folded ?? made;
}

/** Keeps the low bits, so converting to a type at least as large and back loses nothing. */
export function convert(builder: Builder, value: Value, type: Type): Value {
  if (value.type === type) return value;
  if (isUndefined(value)) return undefinedConstant(type);
  const bits = cast(
    builder,
    value.type.kind === "pointer" ? "ptrtoint" : "bitcast",
    value,
    integerType(value.type.bits),
  );
  const resized = cast(builder, type.bits > bits.type.bits ? "zext" : "trunc", bits, integerType(type.bits));
  return cast(builder, type.kind === "pointer" ? "inttoptr" : "bitcast", resized, type);
}
