/** Rules about types that the parser, the printer and the verifier share. */
import { Flag, type Instruction, type Opcode, type Value } from "./instruction.js";
import { i1, type Type, vectorType } from "./types.js";

/** How many levels of a type a message spells out. */
const DESCRIBED_LEVELS = 3;

/** A type as LLVM writes it, given how to write the types inside it. */
export function spellType(type: Type, inner: (member: Type) => string): string {
  switch (type.kind) {
    case "integer":
      return `i${type.bits}`;
    case "float":
      return type.name;
    case "pointer":
      return "ptr";
    case "array":
      return `[${type.length} x ${inner(type.element)}]`;
    case "vector":
      return `<${type.length} x ${inner(type.element)}>`;
    case "struct": {
      const fields = type.fields.length === 0 ? "{}" : `{ ${type.fields.map(inner).join(", ")} }`;
      return type.packed ? `<${fields}>` : fields;
    }
    case "function":
      return `${inner(type.result)} (${[...type.parameters.map(inner), ...(type.variadic ? ["..."] : [])].join(", ")})`;
    default:
      return type.kind;
  }
}

/** For messages. */
export function describeType(type: Type, levels = DESCRIBED_LEVELS): string {
  return levels === 0 ? "..." : spellType(type, (member) => describeType(member, levels - 1));
}

/** Whether memory and registers can hold it. */
export function isSized({ kind }: Type): boolean {
  return kind !== "void" && kind !== "function" && kind !== "label" && kind !== "metadata" && kind !== "token";
}

export function laneType(type: Type): Type {
  return type.kind === "vector" ? type.element : type;
}

/** 0 for anything but a vector. */
export function laneCount(type: Type): number {
  return type.kind === "vector" ? type.length : 0;
}

export function comparisonType(operand: Type): Type {
  return operand.kind === "vector" ? vectorType(i1, operand.length) : i1;
}

/** What `extractvalue` gives, or null if an index is out of range. */
export function memberType(aggregate: Type, indices: readonly number[]): Type | null {
  let type = aggregate;
  for (const index of indices) {
    if (type.kind === "struct" && index < type.fields.length) type = type.fields[index];
    else if (type.kind === "array" && index < type.length) type = type.element;
    else return null;
  }
  return type;
}

/** Why a getelementptr with these operands is malformed, or null. */
export function indexingFault(accessType: Type, operands: readonly Value[]): string | null {
  if (laneType(operands[0].type).kind !== "pointer") return "getelementptr needs a pointer as its base";
  if (!isSized(accessType)) return `getelementptr cannot index ${describeType(accessType)}`;
  let type = accessType;
  for (let position = 1; position < operands.length; position++) {
    const operand = operands[position];
    if (laneType(operand.type).kind !== "integer") return "getelementptr needs integer indices";
    if (position === 1) continue;
    if (type.kind === "array" || type.kind === "vector") type = type.element;
    else if (type.kind !== "struct") return `getelementptr cannot index into ${describeType(type)}`;
    else if (operand.kind === "integer" && operand.value < type.fields.length) type = type.fields[operand.word];
    else return `getelementptr needs a constant index below ${type.fields.length} into ${describeType(type)}`;
  }
  return null;
}

export function isValidCast(op: Opcode, source: Type, destination: Type): boolean {
  const from = laneType(source);
  const to = laneType(destination);
  if (op === "bitcast") {
    return source.bits > 0 && source.bits === destination.bits && (from.kind === "pointer") === (to.kind === "pointer");
  }
  if (laneCount(source) !== laneCount(destination)) return false;
  switch (op) {
    case "trunc":
      return from.kind === "integer" && to.kind === "integer" && from.bits > to.bits;
    case "zext":
    case "sext":
      return from.kind === "integer" && to.kind === "integer" && from.bits < to.bits;
    case "fptrunc":
      return from.kind === "float" && to.kind === "float" && from.bits > to.bits;
    case "fpext":
      return from.kind === "float" && to.kind === "float" && from.bits < to.bits;
    case "fptoui":
    case "fptosi":
      return from.kind === "float" && to.kind === "integer";
    case "uitofp":
    case "sitofp":
      return from.kind === "integer" && to.kind === "float";
    case "ptrtoint":
      return from.kind === "pointer" && to.kind === "integer";
    default:
      return op === "inttoptr" && from.kind === "integer" && to.kind === "pointer";
  }
}

export function isCast(op: Opcode): boolean {
  return casts.has(op);
}

// biome-ignore format: grouped by kind
const casts: ReadonlySet<Opcode> = new Set([
  "trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp", "ptrtoint", "inttoptr", "bitcast",
]);

export const FAST_MATH_FLAGS = Flag.nnan | Flag.ninf | Flag.nsz | Flag.arcp | Flag.contract | Flag.afn | Flag.reassoc;

/** Also true of an aggregate that starts with floats, which is what LLVM lets fast-math flags describe. */
function holdsFloats(type: Type): boolean {
  if (type.kind === "struct") return type.fields.length > 0 && holdsFloats(type.fields[0]);
  return type.kind === "array" || type.kind === "vector" ? holdsFloats(type.element) : type.kind === "float";
}

/** The flags that mean something on an instruction. */
export function allowedFlags({ op, type }: Instruction): number {
  // biome-ignore format: a table
  switch (op) {
    case "add": case "sub": case "mul": case "shl": case "trunc": return Flag.nuw | Flag.nsw;
    case "getelementptr": return Flag.inbounds | Flag.nusw | Flag.nuw;
    case "udiv": case "sdiv": case "lshr": case "ashr": return Flag.exact;
    case "or": return Flag.disjoint;
    case "zext": case "uitofp": return Flag.nneg;
    case "icmp": return Flag.samesign;
    case "load": return Flag.volatile | Flag.signed;
    case "store": case "atomicrmw": return Flag.volatile;
    case "cmpxchg": return Flag.volatile | Flag.weak;
    case "fneg": case "fadd": case "fsub": case "fmul": case "fdiv": case "frem":
    case "fcmp": case "fpext": case "fptrunc": return FAST_MATH_FLAGS;
    case "phi": case "select": return holdsFloats(type) ? FAST_MATH_FLAGS : 0;
    case "call": return Flag.tail | Flag.musttail | Flag.notail | (holdsFloats(type) ? FAST_MATH_FLAGS : 0);
    default: return 0;
  }
}
