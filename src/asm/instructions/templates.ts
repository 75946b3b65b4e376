/** Templates for the lines that have the shape of the instruction just read. Each is null unless it can use every hole. */
import { Condition } from "../../isa/instruction.js";
import { operandsOf } from "../../isa/operations.js";
import { Label } from "../../layout/program.js";
import type { Assembler } from "../assembler.js";
import type { LineCache, Template } from "../line-cache.js";
import { Hole, MAX_NUMBER } from "../line-shape.js";
import { changed } from "./aliases.js";
import { MAX_SHIFT } from "./bind.js";
import { LabelInstruction } from "./label-uses.js";
import type { Draft, Request, Selection, Selector } from "./select.js";

/** The operand at `position` is `base` plus `sign` times the hole's value, if that is at `most` so large. */
interface Filling {
  readonly position: number;
  readonly hole: number;
  readonly sign: number;
  readonly base: number;
  readonly most: number;
}

/** An operand that is one word, perhaps after `#` and a sign. */
const plainOperand = /(#?-?)\w+[ \t\r]*(?:[,\]@\n]|\/\/)/y;

function fillingsOf({ instruction, sources }: Draft, { shape, parser }: LineCache): Filling[] {
  const { operands } = operandsOf(instruction.operation);
  const fillings: Filling[] = [];
  for (const { position, start } of sources) {
    plainOperand.lastIndex = start;
    const prefix = start < 0 ? undefined : plainOperand.exec(parser.text)?.[1];
    if (prefix === undefined) continue;
    const hole = shape.holeAt(start + prefix.length);
    if (hole < 0 || shape.kinds[hole] === Hole.symbol) continue;
    const sign = prefix.endsWith("-") ? -1 : 1;
    const base = instruction.operands[position] - sign * shape.values[hole];
    // A greater shift would run into the bits that hold its kind.
    fillings.push({ position, hole, sign, base, most: operands[position].kind === "shift" ? MAX_SHIFT : MAX_NUMBER });
  }
  return fillings;
}

/** For an instruction that uses no symbol. */
export function valueTemplate(assembler: Assembler, selector: Selector, request: Request): Template | null {
  const { instructions, lineCache, options } = assembler;
  const { holeCount, values } = lineCache.shape;
  const draft = selector.firstDraft;
  if (!draft) return null;
  const fillings = fillingsOf(draft, lineCache);
  for (let hole = 0; hole < holeCount; hole++) if (!fillings.some((filling) => filling.hole === hole)) return null;
  const operands = draft.instruction.operands.slice();
  const own = { ...draft, instruction: changed(draft.instruction, draft.instruction.operation, operands) };
  return () => {
    for (let index = 0; index < fillings.length; index++) {
      const { position, hole, sign, base, most } = fillings[index];
      const value = values[hole];
      if (value > most) return undefined;
      operands[position] = base + sign * value;
    }
    const selection = selector.selectAgain(own, request);
    if (selection === null) return undefined;
    const bits = instructions.addKnown(selection, request.target);
    return options.keepsProvenance ? null : bits;
  };
}

/** For an instruction whose last operand starts with a label, and is alone or after one register. */
export function labelTemplate(assembler: Assembler, selection: Selection, request: Request): Template | null {
  const { lineCache, options, patterns, symbols } = assembler;
  const { mnemonic, written, target } = request;
  const { shape } = lineCache;
  const operand = selection.symbolic.at(0);
  const last = written[written.length - 1];
  if (operand?.use !== "label" || typeof operand.expression === "bigint") return null;
  if (last.kind !== "word" && last.kind !== "value") return null;
  // A conditional branch may join an implicit IT block, so it depends on what precedes it.
  if (options.implicitIt && mnemonic.condition !== Condition.al) return null;
  // The next name in the hole might be a register's.
  if (symbols.hasRegisterAliases) return null;
  const hole = shape.holeAt(last.start);
  if (shape.kinds[hole] !== Hole.symbol || hole !== (shape.startsWithRegister ? 1 : 0)) return null;
  const evaluate = patterns.evaluatorOf(patterns.read("Assigned", last.start));
  if (!evaluate) return null;
  const instruction = new LabelInstruction(assembler, selection, target);
  const isCall = last.kind === "word" && selection.instruction.operation === "bl";
  return () => {
    const address = evaluate();
    if (typeof address === "bigint") return undefined;
    instruction.add(address);
    // Only calls repeat enough to be worth keeping.
    return isCall && address instanceof Label ? repetition(assembler, instruction, address) : null;
  };
}

function repetition({ symbols }: Assembler, instruction: LabelInstruction, label: Label): () => void {
  return () => instruction.add(symbols.referAgain(label));
}
