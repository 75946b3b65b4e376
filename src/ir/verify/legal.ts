/** The rules of legal IR that hold on every CPU; ../legal.ts states them. */
import type { Instruction, Opcode, Value } from "../instruction.js";
import { isGlobal } from "../references.js";
import { doubleType, floatType, i1, i8, i16, i32, type Type, voidType } from "../types.js";
import { describeType } from "../typing.js";
import { branchFault, type Fault, mismatch, switchFault } from "./ordinary.js";

/** Operands, then results, a letter each: w i32, b i1, s float, d double, v void. Alternatives have spaces between. */
// biome-ignore format: a table
const shapes: Partial<Record<Opcode, string>> = {
  add: "ww:w", sub: "ww:w", mul: "ww:w", udiv: "ww:w", sdiv: "ww:w",
  shl: "ww:w", lshr: "ww:w", ashr: "ww:w", rotr: "ww:w", bswap: "w:w", clz: "w:w",
  and: "ww:w bb:b", or: "ww:w bb:b", xor: "ww:w bb:b", zext: "b:w", sext: "b:w",
  icmp: "ww:b", cmpwide: "wwww:b", addoverflows: "ww:b", suboverflows: "ww:b",
  addwide: "wwww:ww", subwide: "wwww:ww", umulwide: "ww:ww", smulwide: "ww:ww",
  select: "bww:w bbb:b bss:s bdd:d", freeze: "w:w b:b s:s d:d",
  fneg: "s:s d:d", fadd: "ss:s dd:d", fsub: "ss:s dd:d", fmul: "ss:s dd:d", fdiv: "ss:s dd:d", fcmp: "ss:b dd:b",
  fpext: "s:d", fptrunc: "d:s", fptosi: "s:w d:w", fptoui: "s:w d:w", sitofp: "w:s w:d", uitofp: "w:s w:d",
  bitcast: "w:s s:w", packdouble: "ww:d", unpackdouble: "d:ww",
  load: "w:w w:s w:d", store: "ww:v sw:v dw:v", alloca: ":w", indirectbr: "w:v", unreachable: ":v",
  incomingarea: ":w", outgoingarea: ":w", stackallocate: "w:w", stacksave: ":w", stackrestore: "w:v",
  returnaddress: ":w", frameaddress: ":w", threadoffset: "w:w",
};

const letters = new Map<Type, string>([
  [i32, "w"],
  [i1, "b"],
  [floatType, "s"],
  [doubleType, "d"],
  [voidType, "v"],
]);
const legalKinds = new Set(["instruction", "argument", "integer", "float", "undef", "address", "blockaddress"]);
const expandedFloatPredicates: readonly unknown[] = ["true", "false", "one", "ueq"];

const resultsOf = (type: Type): readonly Type[] => (type.kind === "struct" ? type.fields : [type]);
const spell = (types: readonly Type[]): string => types.map((type) => letters.get(type) ?? "?").join("");

function operandFault({ op }: Instruction, operand: Value, position: number): Fault {
  if (position === 0 && (op === "call" || op === "callbr") && (isGlobal(operand) || operand.kind === "assembly"))
    return null;
  if (op === "extractvalue" && operand.kind === "instruction") return null;
  if (legalKinds.has(operand.kind) && letters.has(operand.type)) return null;
  return `${op} has an operand that is not legal: ${operand.kind} of type ${describeType(operand.type)}`;
}

function extractFault(extract: Instruction): Fault {
  const { type, operands, detail } = extract;
  const [source] = operands;
  if (detail?.kind !== "indices" || source.type.kind !== "struct" || source.type.fields[detail.indices[0]] !== type) {
    return mismatch(extract, "an operation with several results");
  }
  const { previous } = extract;
  const follows = previous === source || (previous?.op === "extractvalue" && previous.operands[0] === source);
  const isAfterJump = source.kind === "instruction" && source.op === "callbr";
  return follows || isAfterJump ? null : "extractvalue must directly follow its operation";
}

function callFault(call: Instruction): Fault {
  const { type, operands, detail } = call;
  if (detail?.kind !== "call") return "a call needs a prototype";
  if (operands[0].kind === "assembly") return null;
  const { signature } = detail;
  const resultCount = type === voidType ? 0 : resultsOf(type).length;
  const fits = signature?.parameters.length === operands.length - 1 && signature.results.length === resultCount;
  return fits ? null : mismatch(call, "one operand and result for each place in its signature");
}

function tabledFault(instruction: Instruction): Fault {
  const { op, type, operands, accessType, predicate, block } = instruction;
  const allowed = shapes[op];
  if (allowed === undefined) return `${op} is not legal`;
  const shape = `${spell(operands.map((operand) => operand.type))}:${spell(resultsOf(type))}`;
  if (!allowed.split(" ").includes(shape)) return mismatch(instruction, "legal types");
  if (op === "alloca" && block.index !== 0) return "alloca must be in the entry block";
  if (op === "fcmp" && expandedFloatPredicates.includes(predicate)) return `fcmp ${predicate} is not legal`;
  if (op === "cmpwide" && (predicate === "eq" || predicate === "ne")) return `cmpwide ${predicate} is not legal`;
  if (op !== "load" && op !== "store") return null;
  const held = op === "load" ? type : operands[0].type;
  const isRight = accessType === held || (held === i32 && (accessType === i8 || accessType === i16));
  return isRight ? null : `${op} cannot move ${describeType(held)} as ${describeType(accessType)}`;
}

export function legalFault(instruction: Instruction): Fault {
  const { op, type, operands, block } = instruction;
  if (!resultsOf(type).every((result) => letters.has(result))) return `${op} cannot give ${describeType(type)}`;
  const fault = operands.map((operand, position) => operandFault(instruction, operand, position)).find(Boolean);
  if (fault) return fault;
  switch (op) {
    case "br":
      return branchFault(instruction);
    case "switch":
      return operands[0].type === i32 ? switchFault(instruction) : mismatch(instruction, "an i32");
    case "phi":
      return operands.every((value) => value.type === type) ? null : mismatch(instruction, "operands of its own type");
    case "ret":
      return operands.length === block.parent.signature?.results.length
        ? null
        : mismatch(instruction, "one operand per result");
    case "extractvalue":
      return extractFault(instruction);
    case "call":
    case "callbr":
      return callFault(instruction);
    case "target":
      return instruction.detail?.kind === "target" ? null : "target needs the name of an operation";
    default:
      return tabledFault(instruction);
  }
}
