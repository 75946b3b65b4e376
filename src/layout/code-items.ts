/** Turns a listing into the symbolic items that layout places. */

import type { Line, Mark } from "../finish/listing.js";
import type { Block } from "../ir/block.js";
import type { GlobalValue } from "../ir/module.js";
import { Condition, type Instruction } from "../isa/instruction.js";
import type { MachineInstruction } from "../machine/instruction.js";
import { tableOperands } from "../machine/pricing.js";
import type { Source } from "../machine/source.js";
import { positionsOf } from "../support/bits.js";
import { fail, present } from "../support/errors.js";
import { D0, LOW_REGISTERS, LR, PC } from "../target/registers.js";
import type { ModuleLabels } from "./labels.js";
import { type CodeItem, Label, type Literal, type Provenance } from "./program.js";

function plain(operation: string, ...operands: number[]): Instruction {
  return { operation, operands, condition: Condition.al, insideIt: false, flags: "either", widthBytes: 0 };
}

/** One for a whole module, since a line may jump into another function. */
export class ItemWriter {
  private readonly marked = new Map<Mark, Label>();
  private statementCount = 0;

  constructor(
    private readonly labels: ModuleLabels,
    private readonly reservedRegisters: number,
  ) {}

  labelOf(mark: Mark, needsName = false): Label {
    let label = this.marked.get(mark);
    if (!label) {
      label = mark.addressOf
        ? this.labels.ofBlock(mark.addressOf)
        : new Label(needsName ? `.Lgoto${this.marked.size}` : "");
      this.marked.set(mark, label);
    }
    return label;
  }

  write(lines: readonly Line[]): CodeItem[] {
    for (const { instruction, targets } of lines) {
      if (instruction.opcode.kind === "assembly") for (const mark of targets) this.labelOf(mark, true);
    }
    const items: CodeItem[] = [];
    for (const line of lines) {
      for (const mark of line.marks) items.push({ kind: "label", label: this.labelOf(mark), provenance: null });
      items.push(this.itemFor(line, { origin: line.instruction.origin, madeBy: line.instruction.madeBy }));
    }
    return items;
  }

  private symbolLabel(symbol: GlobalValue | Block): Label {
    return "kind" in symbol ? this.labels.ofGlobal(symbol) : this.labels.ofBlock(symbol);
  }

  private literalWords({ kind, symbol, value, highWord }: Source, register: number): Literal[] {
    if (symbol === null)
      return (register >= D0 ? [value, highWord] : [value]).map((addend) => ({ label: null, addend, kind: "plain" }));
    const wordKind = kind === "thread-offset" ? kind : "kind" in symbol ? "plain" : "thumb";
    return [{ label: this.symbolLabel(symbol), addend: value, kind: wordKind }];
  }

  private assemblyText({ instruction, targets }: Line): string {
    return present(instruction.boundary?.text)(instruction.operands, {
      uniqueId: this.statementCount++,
      ofSuccessor: (position) => this.labelOf(targets[position]).name,
      ofSource: ({ symbol, value }) => {
        if (symbol === null) return `${value}`;
        const { name } = this.symbolLabel(symbol);
        const spelling = /^[A-Za-z_.][\w.$]*$/.test(name) ? name : JSON.stringify(name);
        return value === 0 ? spelling : `${spelling}${value > 0 ? "+" : ""}${value}`;
      },
    });
  }

  private calleeOf({ instruction, targets }: Line): Label | null {
    const callee = instruction.boundary?.callee;
    return targets.length > 0 ? this.labelOf(targets[0]) : callee ? this.labels.ofGlobal(callee) : null;
  }

  private itemFor(line: Line, provenance: Provenance): CodeItem {
    const { instruction: machine, targets } = line;
    const { operands, condition, registerCount } = machine;
    const item = (instruction: Instruction, label: Label | null = null): CodeItem => ({
      kind: "instruction",
      instruction,
      reference: label && { label, addend: 0 },
      provenance,
    });
    switch (machine.opcode.kind) {
      case "plain":
        return item(tableInstruction(machine));
      case "literal":
        return {
          kind: "literal",
          register: operands[0],
          words: this.literalWords(present(machine.source), operands[0]),
          provenance,
        };
      case "jump":
      case "branch":
        return { kind: "jump", condition, target: this.labelOf(targets[0]), provenance };
      case "branch-zero":
        return {
          kind: "jump-if-zero",
          register: operands[0],
          whenZero: condition === Condition.eq,
          target: this.labelOf(targets[0]),
          provenance,
        };
      case "table":
        return {
          kind: "table-jump",
          register: operands[0],
          targets: targets.map((mark) => this.labelOf(mark)),
          provenance,
        };
      case "indirect":
        return item(plain("mov.r", PC, operands[0]));
      case "call": {
        const callee = this.calleeOf(line);
        return callee ? item(plain("bl", 0), callee) : item(plain("blx", operands[registerCount - 1]));
      }
      case "tail-call": {
        const target = this.calleeOf(line);
        if (target === null) return item(plain("bx", operands[registerCount - 1]));
        return { kind: "tail-call", target, spareRegister: spareRegister(machine, this.reservedRegisters), provenance };
      }
      case "return":
        return item(operands[registerCount] === 0 ? plain("bx", LR) : plain("pop", operands[registerCount]));
      case "assembly":
        return { kind: "assembly", text: this.assemblyText(line), provenance };
      case "unreachable":
        return { kind: "barrier", provenance };
      default:
        return fail(`'${machine.name}' was never expanded`);
    }
  }
}

function tableInstruction(machine: MachineInstruction): Instruction {
  const { name: operation, condition, flags } = machine;
  return {
    operation,
    operands: tableOperands(machine),
    condition,
    insideIt: condition !== Condition.al,
    flags,
    widthBytes: 0,
  };
}

/** A low register in which the callee returns nothing. It may well mean to change a reserved one. */
function spareRegister({ boundary }: MachineInstruction, reservedRegisters: number): number {
  const { clobbers, locations, convention } = present(boundary);
  const candidates = positionsOf(LOW_REGISTERS & ~reservedRegisters).reverse();
  return (
    candidates.find((register) => !((clobbers >> register) & 1)) ??
    present(candidates.find((register) => !(convention?.results ?? locations).includes(register)))
  );
}
