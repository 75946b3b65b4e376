/** Checks that each instruction has the condition that its IT block gives it, or makes the block if that is allowed. */
import { itMask } from "../../isa/effects.js";
import { Condition, type Instruction } from "../../isa/instruction.js";
import { conditionNames, nameOf } from "../../isa/names.js";
import type { Item } from "../../layout/program.js";
import { InputError } from "../../support/errors.js";
import { Feature, has, type Target } from "../../target/target.js";
import type { Assembler } from "../assembler.js";
import type { Template } from "../line-cache.js";
import type { Written } from "../syntax.js";
import type { Mnemonic } from "./mnemonics.js";

const MAX_BLOCK_LENGTH = 4;

/** A block that was made here, and that the next instruction may join. */
interface ImplicitBlock {
  readonly conditions: number[];
  readonly items: Item[];
  readonly index: number;
  /** Where its last instruction ends. */
  run: number;
  offsetBytes: number;
}

export function itInstruction(conditions: readonly number[]): Instruction {
  const operands = [conditions[0], itMask(conditions)];
  return { operation: "it", operands, condition: Condition.al, insideIt: false, flags: "keep", widthBytes: 0 };
}

export class ItBlocks {
  /** The conditions of the rest of a written block. */
  readonly expected: number[] = [];
  private implicit: ImplicitBlock | null = null;

  constructor(private readonly assembler: Assembler) {}

  /** `spelling` is `it`, `ite` and so on. Returns the block's conditions. */
  open(spelling: string, written: readonly Written[]): readonly number[] {
    const [operand] = written;
    const first =
      written.length === 1 && operand.kind === "word" ? conditionNames.get(operand.name.toLowerCase()) : undefined;
    const wasOpen = this.expected.splice(0).length > 0;
    if (first === undefined) throw new InputError(`\`${spelling}\` takes one condition, such as \`eq\``);
    for (const letter of spelling.slice(1)) this.expected.push(letter === "t" ? first : first ^ 1);
    if (wasOpen) throw new InputError("the last IT block still lacks instructions");
    return this.expected;
  }

  /** `expected` is what a written block asks of it. Returns whether the instruction is in a block, written or not. */
  enter({ spelling, stem, condition }: Mnemonic, expected: number | undefined, target: Target): boolean {
    if (expected !== undefined) {
      // A breakpoint stops whatever the condition.
      if (condition === expected || (stem === "bkpt" && condition === Condition.al)) return true;
      throw new InputError(
        `this place in the IT block needs the condition \`${nameOf(conditionNames, expected) ?? "nv"}\``,
      );
    }
    if (condition === Condition.al) return false;
    if (stem === "b") return this.joinable(condition) !== null;
    if (!has(target, Feature.thumb2)) {
      throw new InputError(`on ${target.cpu} only \`b\` can have a condition; branch round the \`${spelling}\``);
    }
    if (this.assembler.options.implicitIt) return true;
    throw new InputError(
      `a conditional \`${spelling}\` needs \`it ${nameOf(conditionNames, condition)}\` before it, or -mimplicit-it=always`,
    );
  }

  /** Makes a template take its place in a written block, which asks for `condition` next. */
  within(template: Template, condition: number): Template {
    return () => {
      this.expected.shift();
      const replay = template();
      if (replay === undefined) this.expected.unshift(condition);
      return replay;
    };
  }

  /** Adds the instruction that `write` writes to the last implicit block, or to a new one. */
  addImplicitly(condition: number, target: Target, endsBlock: boolean, write: () => void): void {
    const { output, provenance } = this.assembler;
    const item = (conditions: readonly number[]): Item => ({
      kind: "statement",
      instruction: itInstruction(conditions),
      operand: null,
      target,
      provenance,
    });
    let block = this.joinable(condition);
    if (block) {
      block.conditions.push(condition);
      block.items[block.index] = item(block.conditions);
    } else {
      output.startCode();
      this.assembler.lines.beforeInstruction();
      const index = output.add(item([condition]), 2);
      block = { conditions: [condition], items: output.part.items, index, run: 0, offsetBytes: 0 };
    }
    write();
    block.run = output.part.run;
    block.offsetBytes = output.part.offsetBytes;
    this.implicit = endsBlock ? null : block;
  }

  /** Nothing may branch into a block, so a label ends it. */
  closeImplicit(): void {
    this.implicit = null;
  }

  private joinable(condition: number): ImplicitBlock | null {
    const block = this.implicit;
    const { run, offsetBytes } = this.assembler.output.part;
    const isAdjacent = block?.run === run && block.offsetBytes === offsetBytes;
    return isAdjacent && block.conditions.length < MAX_BLOCK_LENGTH && block.conditions[0] >> 1 === condition >> 1
      ? block
      : null;
  }
}
