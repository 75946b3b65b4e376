/** Inline assembly: picks one code for each constraint, and moves the operands to and from what that code needs. */
import type { Block } from "../ir/block.js";
import type { InlineAssembly } from "../ir/constants.js";
import {
  assemblyResultTypes,
  type Constraint,
  type OperandClass,
  operandClass,
  parseConstraints,
  printConstraints,
  tiedOutput,
} from "../ir/constraints.js";
import { type Instruction, isLocal, type Prototype, type Value } from "../ir/instruction.js";
import { plainPrototype } from "../ir/module.js";
import { doubleType, floatType, functionType, i1, i32, integerType, pointerType, type Type } from "../ir/types.js";
import { isModifiedImmediate } from "../isa/immediates.js";
import { isPowerOfTwo, trailingZeros } from "../support/bits.js";
import { Feature } from "../target/target.js";
import { type Emitter, resultType, zeroWord } from "./emitter.js";
import { isSignOf } from "./integers.js";
import { leafCount } from "./leaves.js";
import { loadLeaves, Place, storeLeaves, temporary } from "./memory.js";
import { pack, unpack } from "./packing.js";
import { cheapestUpper, enterFpu, fpuValueOf, Scalar, Upper, wordCount, wordsOf } from "./scalar.js";
import type { Translation } from "./translation.js";

function assemblyConstant(text: string, constraints: string): InlineAssembly {
  return { kind: "assembly", type: pointerType, text, constraints, hasSideEffects: true, alignsStack: false };
}

/** Assembly of our own, on words, for sequences that must stay exactly as they are. */
export function emitAssembly(
  emitter: Emitter,
  text: string,
  constraints: string,
  resultCount: number,
  words: readonly Value[],
): Value[] {
  const type = functionType(resultType(new Array(resultCount).fill(i32)), new Array(words.length).fill(i32));
  return emitter.results(emitter.call(assemblyConstant(text, constraints), plainPrototype(type), words));
}

/** The ranges of GCC's "Constraints for Particular Machines", which differ with the instruction set. */
// biome-ignore format: a table
function fitsCode(emitter: Emitter, code: string, word: number): boolean {
  const wide = emitter.has(Feature.thumb2);
  const within = (least: number, most: number, step = 1): boolean => word >= least && word <= most && word % step === 0;
  switch (code) {
    case "I": return wide ? isModifiedImmediate(word) : within(0, 255);
    case "J": return wide ? within(-4095, 4095) : within(-255, -1);
    case "K": return wide ? isModifiedImmediate(~word) : word >>> trailingZeros(word) < 256;
    case "L": return wide ? isModifiedImmediate(-word) : within(-7, 7);
    case "M": return wide ? within(0, 32) || isPowerOfTwo(word) : within(0, 1020, 4);
    case "N": return within(0, 31);
    case "O": return within(-508, 508, 4);
    case "j": return within(0, 65535);
    default: return true;
  }
}

/** The constant that the value is, if that code takes it. */
function immediateFor(emitter: Emitter, code: string, leaves: readonly Scalar[]): Value | null {
  if (leaves.length !== 1 || leaves[0].parts.some(isLocal)) return null;
  const [word, ...rest] = wordsOf(emitter, leaves[0], leaves[0].type === i1 ? Upper.zeros : Upper.sign);
  if (!rest.every((high) => high === zeroWord || isSignOf(high, word))) return null;
  if (word.kind === "integer") return code !== "s" && fitsCode(emitter, code, word.word) ? word : null;
  return word.kind !== "undef" && (code === "i" || code === "s") ? word : null;
}

const registerClasses: readonly (OperandClass | null)[] = ["core", "low", "high", "single", "double"];

/** One register output, and where it goes if the source wanted it in memory. */
interface Output {
  readonly type: Type;
  readonly partTypes: readonly Type[];
  readonly place: Place | null;
}

class Rewriter {
  readonly constraints: Constraint[] = [];
  readonly outputs: (Output | null)[] = [];
  readonly argumentTypes: Type[] = [];
  readonly parts: Value[] = [];

  constructor(private readonly emitter: Emitter) {}

  private refuse({ codes }: Constraint): never {
    return this.emitter.refuse(`the inline assembly constraint '${codes.join("")}' with this operand`);
  }

  /** Null if no code puts a value of that type in registers. */
  private inRegisters({ codes }: Constraint, type: Type): [code: string, partTypes: Type[]] | null {
    if (type.kind !== "vector" && leafCount(type) !== 1) return null;
    for (const code of codes) {
      const chosen = operandClass(code, type);
      if (!registerClasses.includes(chosen)) continue;
      if (chosen !== "single" && chosen !== "double") return [code, type.sizeBytes > 4 ? [i32, i32] : [i32]];
      if (chosen === "single" && this.emitter.has(Feature.singleFloat)) return [code, [floatType]];
      if (this.emitter.has(Feature.doubleFloat)) return [code, [doubleType]];
    }
    return null;
  }

  private memoryCode({ codes }: Constraint): string | undefined {
    return codes.find((code) => operandClass(code, pointerType) === "memory");
  }

  private passAddress(constraint: Constraint, code: string, address: Value): void {
    this.constraints.push({ ...constraint, indirect: true, earlyClobber: false, codes: [code] });
    this.argumentTypes.push(pointerType);
    this.parts.push(address);
  }

  private passInRegisters(
    constraint: Constraint,
    code: string,
    type: Type,
    partTypes: readonly Type[],
    leaves: readonly Scalar[],
  ): void {
    const { emitter } = this;
    this.constraints.push({ ...constraint, indirect: false, codes: [code] });
    this.argumentTypes.push(type);
    if (leaves.length === 1 && leaves[0].type === partTypes[0] && partTypes[0] !== i32) {
      this.parts.push(fpuValueOf(emitter, leaves[0]));
      return;
    }
    const packed = pack(emitter, leaves);
    const [low, high = zeroWord] = wordsOf(emitter, packed, cheapestUpper(packed, packed));
    const words = type.sizeBytes > 4 ? [low, high] : [low];
    this.parts.push(...(partTypes[0] === i32 ? words : [enterFpu(emitter, words)]));
  }

  output(constraint: Constraint, type: Type, place: Place | null, isTied: boolean): void {
    const memoryCode = this.memoryCode(constraint);
    const registers = this.inRegisters(constraint, type);
    if (place !== null && memoryCode !== undefined && (!isTied || registers === null)) {
      this.outputs.push(null);
      this.passAddress(constraint, memoryCode, place.address);
      return;
    }
    const [code, partTypes] = registers ?? this.refuse(constraint);
    this.outputs.push({ type, partTypes, place });
    this.constraints.push({ ...constraint, indirect: false, codes: [code] });
  }

  inputAt(constraint: Constraint, type: Type, place: Place): void {
    const code = this.memoryCode(constraint);
    if (code === undefined) this.input(constraint, type, loadLeaves(this.emitter, place, type));
    else this.passAddress(constraint, code, place.address);
  }

  input(constraint: Constraint, type: Type, leaves: readonly Scalar[]): void {
    const { emitter } = this;
    const tie = constraint.codes.find((code) => tiedOutput(code) >= 0);
    if (tie !== undefined) {
      const output = this.outputs[tiedOutput(tie)] ?? this.refuse(constraint);
      this.passInRegisters(constraint, tie, output.type, output.partTypes, leaves);
      return;
    }
    for (const code of constraint.codes) {
      const immediate = operandClass(code, type) === "immediate" ? immediateFor(emitter, code, leaves) : null;
      if (immediate === null) continue;
      this.constraints.push({ ...constraint, indirect: false, codes: ["i"] });
      this.argumentTypes.push(i32);
      this.parts.push(immediate);
      return;
    }
    const registers = this.inRegisters(constraint, type);
    if (registers !== null) {
      this.passInRegisters(constraint, registers[0], type, registers[1], leaves);
      return;
    }
    const place = temporary(emitter, type);
    storeLeaves(emitter, place, type, leaves);
    this.passAddress(constraint, this.memoryCode(constraint) ?? this.refuse(constraint), place.address);
  }

  /** Stores the outputs that belong in memory, and gives the leaves of the rest. */
  receive(call: Instruction): Scalar[] {
    const { emitter } = this;
    const results = emitter.results(call);
    return this.outputs.flatMap((output) => {
      if (output === null) return [];
      const { type, partTypes, place } = output;
      const parts = results.splice(0, partTypes.length);
      if (type === partTypes[0] && place === null) return new Scalar(type, parts);
      const whole = integerType(type.bits || 8 * type.sizeBytes);
      const words = wordsOf(emitter, new Scalar(partTypes[0], parts)).slice(0, wordCount(whole));
      const leaves = unpack(emitter, new Scalar(whole, words), type);
      if (place === null) return leaves;
      storeLeaves(emitter, place, type, leaves);
      return [];
    });
  }
}

function rewrite({ emitter, values }: Translation, call: Instruction, text: string, prototype: Prototype): Rewriter {
  const rewriter = new Rewriter(emitter);
  const constraints = parseConstraints(text, call.origin).map((constraint) => ({
    ...constraint,
    codes: constraint.codes.flatMap((code) => (code === "X" || code === "g" ? ["i", "r", "m"] : code)),
  }));
  const ties = new Set(constraints.flatMap(({ codes }) => codes.map(tiedOutput)));
  const resultTypes = assemblyResultTypes(constraints, call.type).slice();
  let position = 0;
  for (const [index, constraint] of constraints.entries()) {
    const { role, indirect } = constraint;
    if (role === "clobber" || role === "label") rewriter.constraints.push(constraint);
    else if (role === "output" && !indirect) rewriter.output(constraint, resultTypes.shift() ?? call.type, null, false);
    else {
      const stated = prototype.parameterAttributes[position]?.get("elementtype");
      const operand =
        call.operands[++position] ?? emitter.refuse("inline assembly with fewer operands than constraints");
      const type = typeof stated === "object" ? stated : i32;
      if (!indirect) rewriter.input(constraint, operand.type, values.leaves(operand));
      else if (role === "input") rewriter.inputAt(constraint, type, new Place(values.word(operand), type.alignBytes));
      else rewriter.output(constraint, type, new Place(values.word(operand), type.alignBytes), ties.has(index));
    }
  }
  if (position + 1 < call.operands.length) emitter.refuse("inline assembly with more operands than constraints");
  return rewriter;
}

/** A callbr's outputs reach several blocks, so each edge gets a block that stores them, and each use loads them. */
function receiveOnEdges(
  { emitter, values }: Translation,
  source: Instruction,
  legal: Instruction,
  rewriter: Rewriter,
): void {
  const place = temporary(emitter, source.type);
  const { block } = legal;
  const landings = legal.targets.map((destination, position): Block => {
    // Older IR passes a label as its address, and has no outputs there.
    const named = source.targets[position];
    if (position > 0 && source.operands.some((operand) => operand.kind === "blockaddress" && operand.block === named))
      return destination;
    emitter.block = emitter.newBlock();
    storeLeaves(emitter, place, source.type, rewriter.receive(legal));
    return emitter.jump(destination).block;
  });
  block.setTargets(landings);
  values.define(source, () => loadLeaves(emitter, place, source.type));
}

/** A call or callbr. */
export function translateAssembly(
  translation: Translation,
  source: Instruction,
  callee: InlineAssembly,
  prototype: Prototype,
): void {
  const { emitter, values, blocks } = translation;
  const rewriter = rewrite(translation, source, callee.constraints, prototype);
  const outputs = rewriter.outputs.filter((output) => output !== null);
  const type = functionType(resultType(outputs.map((output) => output.type)), rewriter.argumentTypes);
  const legal = emitter.emit(
    source.op,
    resultType(outputs.flatMap(({ partTypes }) => partTypes)),
    [{ ...callee, constraints: printConstraints(rewriter.constraints) }, ...rewriter.parts],
    source.targets.map(({ index }) => blocks[index]),
  );
  legal.detail = {
    kind: "call",
    prototype: { ...plainPrototype(type), attributes: prototype.attributes },
    signature: null,
  };
  if (source.op === "call") values.define(source, rewriter.receive(legal));
  else if (outputs.length > 0) receiveOnEdges(translation, source, legal, rewriter);
}
