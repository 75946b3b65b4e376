/** Inline assembly: its constraints become a boundary, and its `$N` operands are filled in after allocation. */
import { type AssemblyOperand, assemblyOperands } from "../ir/constraints.js";
import { namesLinkRegister } from "../ir/effects.js";
import type { Instruction } from "../ir/instruction.js";
import { FRAME_POINTER } from "../machine/convention.js";
import type { MachineFunction } from "../machine/function.js";
import { ANYWHERE, type AssemblyNames, Boundary } from "../machine/instruction.js";
import { floatUnits } from "../machine/register-set.js";
import { fail, InputError, present } from "../support/errors.js";
import { D0, LR, registerName, S0 } from "../target/registers.js";
import { appendBoundary } from "./calls.js";
import type { Draft } from "./draft.js";

const PLACEHOLDER = /\$(?:(\$)|(\d+)|\{(\d*)(?::(\w+))?\})/g;
/** The high registers that an `h` operand may take, those that need no saving first. */
const HIGH_CHOICES = [12, 8, 10, 11, 9];

function printRegisters(modifier: string, [first, second]: readonly number[]): string | null {
  if (modifier === "H" || modifier === "R") return second === undefined ? null : registerName(second);
  if (modifier === "M") return `{${[first, second ?? []].flat().map(registerName).join(", ")}}`;
  if (modifier === "y" && first >= S0 && first < D0) return `d${(first - S0) >> 1}[${first & 1}]`;
  if (modifier === "a") return `[${registerName(first)}]`;
  return /^[QPqlm]?$/.test(modifier) ? registerName(first) : null;
}

function printImmediate(modifier: string, text: string, word: number | null): string | null {
  if (modifier === "") return word === null ? text : `#${text}`;
  if (/^[cPal]$/.test(modifier)) return text;
  const changed = word === null ? undefined : { B: ~word, L: word & 0xffff, n: -word }[modifier];
  return changed === undefined ? null : `${changed}`;
}

/** A rough size, until the assembler has seen the text: statements count as wide. */
function estimateBytes(text: string): number {
  const statements = text.split(/[\n;]/).filter((line) => !/^\s*(\.syntax.*)?$/.test(line)).length;
  // Repetition, macros and fills can make any amount of code, so the function must be ready for far jumps.
  return /\.(rept|irpc?|space|skip|zero|fill|incbin|org|p2align|balign|align)\b/i.test(text) ? 4096 : 4 * statements;
}

export function selectInlineAssembly(node: Instruction, draft: Draft): void {
  const { dag } = draft;
  const [callee] = node.operands;
  if (callee.kind !== "assembly") fail("not inline assembly");
  const { operands, clobberedRegisters } = assemblyOperands(node);
  const results = dag.resultsOf(node);
  const registers = results.slice();
  const locations = results.map(() => ANYWHERE);
  const boundary = new Boundary(locations);
  const ties: [number, number][] = [];
  const taken = new Set([...clobberedRegisters, ...operands.map(({ register }) => register)]);
  const take = (choices: readonly number[]): number => {
    const register = choices.find((each) => !taken.has(each) && !((dag.target.reservedRegisters >> each) & 1));
    if (register === undefined)
      throw new InputError("inline assembly needs more registers than there are", node.origin);
    taken.add(register);
    return register;
  };
  const locate = (operand: AssemblyOperand, part: number): number => {
    if (operand.register >= 0) return operand.register + part;
    if (operand.operandClass === "high") return take(HIGH_CHOICES);
    // The results of `asm goto` are picked up on every way out, so their registers are settled now.
    if (node.op !== "callbr" || !operand.isResult) return ANYWHERE;
    const isFloat = operand.operandClass === "single" || operand.operandClass === "double";
    return take(
      isFloat ? [0, 1, 2, 3].map((n) => (operand.operandClass === "double" ? D0 + 4 : S0) + n) : [0, 1, 2, 3, 4, 5, 6],
    );
  };
  const firstPositions = operands.map((operand) => {
    if (operand.operandClass === "immediate" || operand.operandClass === "label") return -1;
    const first = operand.isResult ? operand.position : registers.length;
    for (let part = 0; part < operand.partCount; part++) {
      const position = first + part;
      const tied = operand.tiedTo < 0 ? -1 : operands[operand.tiedTo].position + part;
      if (!operand.isResult) registers.push(draft.use(node.operands[operand.position + part]));
      locations[position] = tied < 0 ? locate(operand, part) : locations[tied];
      if (tied >= 0 && locations[tied] === ANYWHERE) ties.push([tied, position]);
      if (operand.operandClass === "low") boundary.lowOperands |= 1 << position;
      if (operand.earlyClobber) boundary.earlyResults |= 1 << position;
    }
    return first;
  });
  for (const register of [...clobberedRegisters, ...locations.slice(0, results.length)]) {
    if (register >= S0) boundary.floatClobbers |= floatUnits(register);
    else if (register >= 0 && register <= LR && register !== 13) boundary.clobbers |= 1 << register;
  }
  const printOperand = (
    index: number,
    modifier: string,
    assigned: readonly number[],
    names: AssemblyNames,
  ): string | null => {
    const operand = operands[index];
    if (operand === undefined) return null;
    if (operand.operandClass === "label") return names.ofSuccessor(operand.position);
    if (operand.operandClass === "immediate") {
      const source = present(dag.sourceOf(node.operands[operand.position]), "an immediate operand");
      return printImmediate(modifier, names.ofSource(source), source.kind === "number" ? source.value : null);
    }
    const parts = assigned.slice(firstPositions[index], firstPositions[index] + operand.partCount);
    return printRegisters(operand.operandClass === "memory" && modifier === "" ? "a" : modifier, parts);
  };
  boundary.text = (assigned, names) =>
    callee.text.replace(PLACEHOLDER, (whole, dollar?: string, bare?: string, braced?: string, modifier?: string) => {
      if (dollar) return "$";
      const special = { uid: `${names.uniqueId}`, comment: "@", private: ".L" }[modifier ?? ""];
      const text = braced === "" ? special : printOperand(Number(bare ?? braced), modifier ?? "", assigned, names);
      if (text === null || text === undefined)
        throw new InputError(`inline assembly operand '${whole}' is not supported`, node.origin);
      return text;
    });
  boundary.ties = ties;
  boundary.isPinned = true;
  boundary.readsLink = namesLinkRegister(node) || locations.includes(LR);
  boundary.needsAlignedStack = callee.alignsStack || (boundary.clobbers & (1 << LR)) !== 0;
  boundary.estimatedBytes = estimateBytes(callee.text);
  appendBoundary(draft, "assembly", results, registers.slice(results.length), boundary);
}

/** For a function with a dynamic stack, whose frame only r7 can find. */
export function guardFramePointer({ blocks }: MachineFunction): void {
  for (const { opcode, boundary, origin } of blocks.flatMap(({ instructions }) => instructions)) {
    if (opcode.kind !== "assembly" || boundary === null) continue;
    if ((boundary.clobbers >> FRAME_POINTER) & 1 || boundary.locations.includes(FRAME_POINTER))
      throw new InputError("inline assembly cannot use r7 in a function with a dynamic stack", origin);
  }
}
