/**
 * Where arguments and results go: AAPCS32 ("Parameter Passing", "Result Return") and its VFP variant, applied to IR
 * types as LLVM applies them. An aggregate or vector is its leaves in order, and a leaf is its words, lowest first.
 */
import { type Attributes, noAttributes, type Prototype } from "../ir/instruction.js";
import { type Location, MORE_REGISTERS, type Signature, stackLocation } from "../ir/legal.js";
import { alignUp, doubleType, floatType, functionType, i32, type Type, voidType } from "../ir/types.js";
import { trailingZeros } from "../support/bits.js";
import { D0, S0 } from "../target/registers.js";
import { Feature, has, type Target } from "../target/target.js";
import { resultType } from "./emitter.js";
import { leafCount, leavesOf } from "./leaves.js";
import { wordCount } from "./scalar.js";

export const ARGUMENT_REGISTERS = 4;
const MORE_ARGUMENT_REGISTERS = 7;
const FLOAT_ARGUMENT_REGISTERS = 16;
const MAX_HOMOGENEOUS_MEMBERS = 4;

/** A `byval` argument: its first words travel in registers, as parts, and the rest is copied to the stack. */
export interface CopiedArgument {
  readonly sizeBytes: number;
  readonly alignBytes: number;
  readonly firstRegister: number;
  readonly registerCount: number;
  readonly stackOffsetBytes: number;
}

export interface CallLayout {
  readonly signature: Signature;
  /** With one parameter for each part. */
  readonly prototype: Prototype;
  /** The result does not fit in registers, so the first part is the address to store it at. */
  readonly hasHiddenResult: boolean;
  /** By argument: the position of its first part. One more entry marks the end. */
  readonly firstParts: readonly number[];
  /** By argument. */
  readonly copies: readonly (CopiedArgument | null)[];
  /** The first core register that no argument took. */
  readonly freeRegister: number;
}

function usesFloatRegisters({ type, callingConvention }: Prototype, target: Target): boolean {
  if (type.variadic || !has(target, Feature.singleFloat) || callingConvention === "arm_aapcscc") return false;
  return target.floatAbi === "hard" || callingConvention === "fastcc" || callingConvention === "arm_aapcs_vfpcc";
}

export function partType(location: Location): Type {
  return location >= D0 ? doubleType : location >= S0 ? floatType : i32;
}

/** The members of a homogeneous aggregate: floats, doubles or vectors of one size. Empty for any other type. */
function homogeneousMembers(type: Type): readonly Type[] {
  if (type === floatType || type === doubleType) return [type];
  if (type.kind === "vector") return type.bits === 64 || type.bits === 128 ? [type] : [];
  const isSmallArray = type.kind === "array" && type.length <= MAX_HOMOGENEOUS_MEMBERS;
  const children = isSmallArray
    ? new Array<Type>(type.length).fill(type.element)
    : type.kind === "struct"
      ? type.fields
      : [];
  const groups = children.map(homogeneousMembers);
  const members = groups.flat();
  const isUniform = members.every(({ kind, bits }) => kind === members[0].kind && bits === members[0].bits);
  return isUniform && members.length <= MAX_HOMOGENEOUS_MEMBERS && groups.every(({ length }) => length > 0)
    ? members
    : [];
}

class Allocator {
  readonly locations: Location[] = [];
  nextRegister = 0;
  stackBytes = 0;
  /** Bit N: sN is taken. */
  private takenFloats = 0;

  private readonly usesFloats: boolean;
  private readonly registerCount: number;

  constructor(
    prototype: Prototype,
    private readonly target: Target,
  ) {
    this.usesFloats = usesFloatRegisters(prototype, target);
    const unreservedCount = trailingZeros(target.reservedRegisters | (1 << MORE_ARGUMENT_REGISTERS));
    this.registerCount = prototype.attributes.has(MORE_REGISTERS) ? unreservedCount : ARGUMENT_REGISTERS;
  }

  private stack(words: number, alignBytes: number): void {
    this.stackBytes = alignUp(this.stackBytes, alignBytes);
    for (let word = 0; word < words; word++, this.stackBytes += 4) this.locations.push(stackLocation(this.stackBytes));
  }

  core(words: number, alignBytes: number): void {
    if (alignBytes >= 8 && this.registerCount === ARGUMENT_REGISTERS) this.nextRegister = alignUp(this.nextRegister, 2);
    const inRegisters = Math.min(words, this.registerCount - this.nextRegister);
    for (let word = 0; word < inRegisters; word++) this.locations.push(this.nextRegister++);
    if (inRegisters < words) this.stack(words - inRegisters, alignBytes >= 8 ? 8 : 4);
  }

  /** An argument is split between registers and stack only while the stack is empty (rule C.5). */
  private keepWhole(words: number, alignBytes: number): void {
    const first = alignUp(this.nextRegister, alignBytes >= 8 ? 2 : 1);
    if (this.stackBytes > 0 && first + words > this.registerCount) this.nextRegister = this.registerCount;
  }

  /** The lowest free run, so that a float fills the gap that a double left. */
  private floats(member: Type, count: number, stackAlignBytes: number): void {
    const step = wordCount(member);
    const run = (1 << (count * step)) - 1;
    for (let first = 0; first + count * step <= FLOAT_ARGUMENT_REGISTERS; first += step) {
      if (((this.takenFloats >> first) & run) !== 0) continue;
      this.takenFloats |= run << first;
      const whole = step === 2 && has(this.target, Feature.doubleFloat);
      for (let single = first; single < first + count * step; single += whole ? 2 : 1) {
        this.locations.push(whole ? D0 + single / 2 : S0 + single);
      }
      return;
    }
    this.takenFloats = -1;
    this.stack(count * step, stackAlignBytes > 4 ? 8 : 4);
  }

  leaf(type: Type, alignBytes: number): void {
    if (this.usesFloats && type.kind === "float") this.floats(type, 1, alignBytes);
    else this.core(wordCount(type), alignBytes);
  }

  argument(type: Type, attributes: Attributes): void {
    if (type.kind === "integer" || type.kind === "pointer" || type.kind === "float") {
      this.leaf(type, type.alignBytes);
      return;
    }
    const leaves = leavesOf(type);
    if (leaves.length === 0) return;
    const [first] = leaves;
    const isHomogeneous = this.usesFloats && homogeneousMembers(type).length > 0;
    if (isHomogeneous && first.type.kind === "float" && leaves.length * wordCount(first.type) <= 16) {
      this.floats(first.type, leaves.length, Number(attributes.get("alignstack") ?? first.passedAlignBytes));
      return;
    }
    if (isHomogeneous || (type.kind === "array" && type.element.kind === "integer")) {
      this.keepWhole(leaves.length * wordCount(first.type), first.passedAlignBytes);
    }
    for (const leaf of leaves) this.leaf(leaf.type, leaf.passedAlignBytes);
  }

  copy(type: Type, attributes: Attributes): CopiedArgument {
    const alignBytes = Number(attributes.get("align") ?? type.alignBytes);
    const words = Math.max(1, Math.ceil(type.sizeBytes / 4));
    this.keepWhole(words, alignBytes);
    const firstRegister = Math.min(ARGUMENT_REGISTERS, alignUp(this.nextRegister, Math.ceil(alignBytes / 4)));
    const registerCount = Math.min(words, ARGUMENT_REGISTERS - firstRegister);
    this.nextRegister = firstRegister;
    this.core(registerCount, 4);
    const stackOffsetBytes = registerCount < words ? alignUp(this.stackBytes, alignBytes) : this.stackBytes;
    this.stackBytes = stackOffsetBytes + 4 * (words - registerCount);
    return { sizeBytes: type.sizeBytes, alignBytes, firstRegister, registerCount, stackOffsetBytes };
  }
}

/** Null if the result does not fit in registers. */
function resultLocations(prototype: Prototype, target: Target): Location[] | null {
  const type = prototype.type.result;
  if (type === voidType) return [];
  if (leafCount(type) > MORE_ARGUMENT_REGISTERS + FLOAT_ARGUMENT_REGISTERS) return null;
  const results = new Allocator(prototype, target);
  // Results are packed, except that LLVM gives a double an even pair wherever it has float registers.
  const pairsDoubles = has(target, Feature.singleFloat);
  for (const leaf of leavesOf(type)) results.leaf(leaf.type, pairsDoubles && leaf.type === doubleType ? 8 : 4);
  return results.stackBytes === 0 ? results.locations : null;
}

/** What a value's attributes say of its only part. In legal IR, `zeroext` and `signext` state the extended width. */
function partAttributes(type: Type, attributes: Attributes): Attributes {
  if (type === i32 || type.kind === "pointer") return attributes;
  const extension = ["zeroext", "signext"].find((name) => attributes.has(name));
  const isNarrow = type.kind === "integer" && type.bits < 32;
  return isNarrow && extension !== undefined ? new Map([[extension, `${type.bits}`]]) : noAttributes;
}

function computeLayout(prototype: Prototype, argumentTypes: readonly Type[], target: Target): CallLayout {
  const results = resultLocations(prototype, target);
  const allocator = new Allocator(prototype, target);
  const { locations } = allocator;
  if (results === null) allocator.core(1, 4);
  const parameterAttributes = locations.map(() => noAttributes);
  const firstParts = [locations.length];
  const copies = argumentTypes.map((type, position) => {
    const attributes = prototype.parameterAttributes[position] ?? noAttributes;
    const copied = attributes.get("byval");
    const copy = typeof copied === "object" ? allocator.copy(copied, attributes) : null;
    if (copy === null) allocator.argument(type, attributes);
    const kept = copy === null ? partAttributes(type, attributes) : noAttributes;
    while (parameterAttributes.length < locations.length) parameterAttributes.push(kept);
    firstParts.push(locations.length);
    return copy;
  });
  const result = resultType((results ?? []).map(partType));
  return {
    signature: { parameters: locations, results: results ?? [], stackBytes: allocator.stackBytes, pushedRegisters: 0 },
    prototype: {
      type: functionType(result, locations.map(partType), prototype.type.variadic),
      callingConvention: prototype.callingConvention,
      attributes: prototype.attributes,
      resultAttributes: partAttributes(prototype.type.result, prototype.resultAttributes),
      parameterAttributes,
    },
    hasHiddenResult: results === null,
    firstParts,
    copies,
    freeRegister: allocator.nextRegister,
  };
}

const layouts = new WeakMap<Target, WeakMap<Prototype, CallLayout>>();

/** `argumentTypes` differ from the prototype's parameters only in a variadic call. */
export function layOutCall(prototype: Prototype, argumentTypes: readonly Type[], target: Target): CallLayout {
  if (argumentTypes.length !== prototype.type.parameters.length) return computeLayout(prototype, argumentTypes, target);
  let known = layouts.get(target);
  if (known === undefined) {
    known = new WeakMap();
    layouts.set(target, known);
  }
  let layout = known.get(prototype);
  if (layout === undefined) {
    layout = computeLayout(prototype, argumentTypes, target);
    known.set(prototype, layout);
  }
  return layout;
}
