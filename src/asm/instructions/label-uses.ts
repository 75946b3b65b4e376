/** Adds instructions that reach a label from the pc: branches, `adr` and literal loads. */
import { LabelUse, type Mark } from "../../layout/passages.js";
import { type Expression, Label } from "../../layout/program.js";
import type { Target } from "../../target/target.js";
import type { Assembler } from "../assembler.js";
import { certainSize, type Selection } from "./select.js";

/** The label in `label` or `label + offset`. */
function symbolIn(expression: Expression): Label | null {
  const label = typeof expression === "object" && "left" in expression ? expression.left : expression;
  return label instanceof Label ? label : null;
}

/** One instruction, ready for any label. */
export class LabelInstruction {
  private readonly use: LabelUse;
  /** As `certainSize` gives it. */
  private readonly sizeBytes: number;
  /** Whether what kind of symbol the label is can change the instruction. */
  private readonly heedsSymbol: boolean;

  constructor(
    private readonly assembler: Assembler,
    selection: Selection,
    target: Target,
  ) {
    const { instruction, symbolic } = selection;
    const { operation } = instruction;
    this.use = new LabelUse(instruction, symbolic[0].position, target);
    this.sizeBytes = certainSize(selection, target);
    this.heedsSymbol = assembler.dialect !== "smallest" && (operation === "b" || operation === "adr");
  }

  add(expression: Expression): void {
    const { assembler, use } = this;
    // Most branches lead to a `.L` label, which is taken to stay local.
    const mayChange =
      this.heedsSymbol && !(use.isBranch && expression instanceof Label && expression.name.startsWith(".L"));
    if (assembler.options.keepsProvenance) {
      this.addStatement(expression, mayChange);
      return;
    }
    const { lines, output } = assembler;
    const { numbering, statementStart } = assembler.source.written;
    output.startCode();
    if (lines.isWatching) lines.beforeInstruction();
    const mark = output.addLabelUse(use, expression, this.sizeBytes, numbering, statementStart);
    if (mayChange) this.reviseLater(mark);
  }

  private addStatement(expression: Expression, mayChange: boolean): void {
    const { provenance, instructions } = this.assembler;
    instructions.addItem(this.use.statement(expression, provenance), this.sizeBytes);
    if (mayChange)
      instructions.reviseLater(() => this.finalUse(expression).statement(this.finalAddress(expression), provenance));
  }

  private reviseLater(mark: Mark): void {
    this.assembler.later(() => {
      mark.use = this.finalUse(mark.expression);
      mark.expression = this.finalAddress(mark.expression);
    });
  }

  /** The linker may replace a global, so a branch to one needs its full reach. */
  private finalUse(expression: Expression): LabelUse {
    const { use } = this;
    const label = symbolIn(expression);
    if (!use.isBranch || label?.binding !== "global" || use.instruction.widthBytes !== 0) return use;
    return label.visibility === "default" || this.assembler.dialect === "llvm" ? use.widened() : use;
  }

  /** An address of code is odd. */
  private finalAddress(expression: Expression): Expression {
    const { symbols, dialect } = this.assembler;
    const label = symbolIn(expression);
    const isOdd = !this.use.isBranch && dialect === "gnu" && label?.type === "function" && symbols.isDefined(label);
    return isOdd ? symbols.operate("+", expression, 1n) : expression;
  }
}
