/** The signatures of intrinsics, so that later stages can take their operands on trust. */
import type { Instruction } from "../instruction.js";
import type { IrFunction } from "../module.js";
import { type FunctionType, i1, i8, i32, metadataType, pointerType, type Type, voidType } from "../types.js";
import { comparisonType, describeType, laneType } from "../typing.js";

/**
 * The result, then the parameters, a letter each: v void, p pointer, b i1, c i8, w i32, m metadata, n any integer,
 * I and F one integer or float type throughout (or a vector of it), O that integer with its overflow flag, ? anything.
 * B and W are constants.
 */
const shapes: Readonly<Record<string, string>> = {
  vppnB: "memcpy memmove",
  vpcnB: "memset",
  vp: "lifetime va_start va_end stackrestore",
  vpp: "va_copy",
  p: "stacksave thread.pointer",
  pp: "threadlocal.address launder.invariant.group strip.invariant.group",
  pW: "returnaddress frameaddress",
  ppw: "ptrmask",
  v: "trap debugtrap donothing sideeffect",
  vb: "assume",
  nm: "read_register read_volatile_register",
  vmn: "write_register",
  npBBB: "objectsize",
  "b?": "is.constant",
  II: "ctpop bswap bitreverse",
  IIB: "ctlz cttz abs",
  III: "smin smax umin umax sadd.sat uadd.sat ssub.sat usub.sat sshl.sat ushl.sat",
  IIII: "fshl fshr",
  "?II": "scmp ucmp",
  OII: "sadd.with uadd.with ssub.with usub.with smul.with umul.with",
  FF: "fabs sqrt floor ceil trunc rint nearbyint round roundeven canonicalize sin cos tan exp exp2 exp10 log log2 log10",
  FFF: "copysign minnum maxnum minimum maximum minimumnum maximumnum pow",
  FFFF: "fma fmuladd",
  FFn: "powi ldexp",
  nF: "lround llround lrint llrint fptosi.sat fptoui.sat",
  "?FW": "is.fpclass",
};

const fixedTypes: Readonly<Record<string, Type>> = {
  v: voidType,
  p: pointerType,
  b: i1,
  B: i1,
  c: i8,
  w: i32,
  W: i32,
  m: metadataType,
};

const shapeOfStem = new Map(
  Object.entries(shapes).flatMap(([shape, stems]) => stems.split(" ").map((stem) => [stem, shape] as const)),
);
const shapeOfName = new Map<string, string | null>();

/** Null for an intrinsic that is not listed: legalisation checks or refuses those. */
function shapeOf(name: string): string | null {
  let shape = shapeOfName.get(name);
  if (shape === undefined) {
    const parts = name.split(".").slice(1);
    const stems = parts.map((_, index) => parts.slice(0, index + 1).join("."));
    shape = stems.map((stem) => shapeOfStem.get(stem)).find(Boolean) ?? null;
    shapeOfName.set(name, shape);
  }
  return shape;
}

function fits(letter: string, type: Type, shared: Type): boolean {
  if (letter === "I" || letter === "F") {
    return type === shared && laneType(type).kind === (letter === "I" ? "integer" : "float");
  }
  if (letter === "O") {
    const fields = type.kind === "struct" ? type.fields : [];
    return fields.length === 2 && fields[0] === shared && fields[1] === comparisonType(shared);
  }
  if (letter === "n") return laneType(type).kind === "integer";
  return letter === "?" ? type !== voidType : type === fixedTypes[letter];
}

export function intrinsicFault(callee: IrFunction, { operands }: Instruction, type: FunctionType): string | null {
  const { name, prototype } = callee;
  if (prototype.type !== type) return `@${name} is declared as ${describeType(prototype.type)}, but not called so`;
  const shape = shapeOf(name);
  if (shape === null) return null;
  let isRight = operands.length === shape.length;
  for (let position = 0; isRight && position < shape.length; position++) {
    const letter = shape[position];
    if ((letter === "B" || letter === "W") && operands[position].kind !== "integer") {
      return `argument ${position} of @${name} must be a constant`;
    }
    isRight = fits(letter, position === 0 ? type.result : operands[position].type, type.parameters[0]);
  }
  return isRight ? null : `the intrinsic @${name} cannot have the type ${describeType(type)}`;
}
