/** Reads an instruction and adds it to the output: as bytes if all of it is known, or else as an item for layout. */
import { writesPc } from "../../isa/effects.js";
import { chooseEncoding, encodeAs, writeInstruction } from "../../isa/encode.js";
import { whyNoForm } from "../../isa/explain.js";
import { floatImmediate } from "../../isa/immediates.js";
import { Condition, type Instruction } from "../../isa/instruction.js";
import { LabelUse, type Mark } from "../../layout/passages.js";
import { bytesItem, type Expression, type Item, Label, type Provenance } from "../../layout/program.js";
import { InputError } from "../../support/errors.js";
import { D0, PC, S0, SP } from "../../target/registers.js";
import type { Target } from "../../target/target.js";
import type { Assembler, Replay } from "../assembler.js";
import type { Dialect } from "../options.js";
import { UNKNOWN_SIZE } from "../output.js";
import type { Source } from "../source.js";
import type { Word, Written } from "../syntax.js";
import { floatBits } from "../text.js";
import { changed } from "./aliases.js";
import { wordOf } from "./bind.js";
import { ItBlocks, itInstruction } from "./it-blocks.js";
import { type Mnemonic, mnemonicOf } from "./mnemonics.js";
import { type Request, type Selection, Selector } from "./select.js";

type Statement = Extract<Item, { kind: "statement" }>;

/** A size that no operand's value can change, or `UNKNOWN_SIZE`. */
function certainSize({ instruction, form }: Selection, target: Target): number {
  if (form.bytes === 4 || instruction.widthBytes !== 0) return form.bytes;
  const forms = form.operation.encodingsOn(target);
  return forms[forms.length - 1].bytes === 2 ? 2 : UNKNOWN_SIZE;
}

function mayBeLabel(written: Written): boolean {
  if (written.kind === "word") return written.register < 0 && !written.writeBack;
  return written.kind === "value" && !written.hasHash && written.part === "value" && typeof written.value === "object";
}

/** For an address alone or after one register, a number for that register; otherwise -1. */
function labelSlotOf(written: readonly Written[]): number {
  if (written.length === 1) return mayBeLabel(written[0]) ? 0 : -1;
  if (written.length !== 2) return -1;
  const first = written[0];
  const second = written[1];
  if (first.kind !== "word" || first.register < 0 || first.writeBack) return -1;
  return mayBeLabel(second) ? first.register + 1 : -1;
}

/** What instructions that differ only in their label have in common. */
interface Template {
  readonly use: LabelUse;
  /** As `certainSize` gives it. */
  readonly sizeBytes: number;
  /** Whether what kind of symbol the label is can change the instruction. */
  readonly heedsSymbol: boolean;
}

/** What a line holds before its tail. */
export interface Opening {
  readonly mnemonic: Mnemonic;
  /** The first operand, or null if the tail is the only one. */
  readonly first: Word | null;
  /** From the start of the line to the mnemonic. */
  readonly indentation: number;
  /** Set once a label has followed it. */
  template: Template | null;
}

function templateOf(selection: Selection, target: Target, dialect: Dialect): Template {
  const { instruction, symbolic } = selection;
  return {
    use: new LabelUse(instruction, symbolic[0].position, target),
    sizeBytes: certainSize(selection, target),
    heedsSymbol: dialect !== "smallest" && (instruction.operation === "b" || instruction.operation === "adr"),
  };
}

/** The move that can stand in for loading a constant from a pool. */
function moveFor(load: Instruction, value: bigint, target: Target, isSmallest: boolean): Instruction | null {
  const [register] = load.operands;
  if (register >= S0) {
    const type = register >= D0 ? "f64" : "f32";
    const encoded = floatImmediate(value, type);
    const move = changed(load, `vmov.${type}.i`, [register, encoded]);
    return encoded >= 0 && chooseEncoding(move, target) ? move : null;
  }
  if (load.operation !== "ldr.lit" || load.widthBytes === 2 || register === SP || register === PC) return null;
  const word = wordOf(value);
  const widthBytes = isSmallest ? load.widthBytes : 4;
  const moves = [changed(load, "mov.i", [register, word], widthBytes), changed(load, "mvn.i", [register, ~word])];
  return moves.find((move) => chooseEncoding(move, target)) ?? null;
}

export class Instructions {
  readonly blocks: ItBlocks;
  private readonly selector: Selector;
  private readonly templates = new Map<Mnemonic, Template[]>();

  constructor(private readonly assembler: Assembler) {
    this.blocks = new ItBlocks(assembler);
    this.selector = new Selector(assembler.symbols, assembler.dialect);
  }

  /** Whether an instruction that is known needs only to have its bits added. */
  isRoutine(): boolean {
    return this.blocks.expected.length === 0 && !this.assembler.output.part.mayBeOdd;
  }

  forgetSelections(): void {
    this.templates.clear();
  }

  /** The result, if there is one, holds outside IT blocks. */
  read(name: string): Replay | null {
    const { assembler, blocks } = this;
    if (name.charCodeAt(0) === 105 && /^it[te]{0,3}$/.test(name)) return this.readIt(name);
    const { useCount } = assembler.symbols;
    // Even an instruction that is in error takes its place in the block.
    const expected = blocks.expected.length > 0 ? blocks.expected.shift() : undefined;
    const target = assembler.requireTarget();
    const mnemonic = mnemonicOf(name);
    const insideIt = blocks.enter(mnemonic, expected, target);
    const written = assembler.read("Operands");
    if (!insideIt) return this.addWritten(mnemonic, written, useCount, this.keepOpening(mnemonic, written));
    const { isUnified } = assembler;
    const request: Request = { mnemonic, written, widthBytes: mnemonic.widthBytes, insideIt, isUnified, target };
    const selection = this.selector.select(request);
    const endsBlock = writesPc(selection.instruction);
    if (endsBlock && blocks.expected.length > 0)
      throw new InputError("a branch must be the last instruction of its IT block");
    if (expected !== undefined) this.add(selection, request);
    else blocks.addImplicitly(mnemonic.condition, target, endsBlock, () => this.add(selection, request));
    return null;
  }

  /** As `read`, for a line whose opening is known. Undefined means that the line must be read from its start. */
  readTail(opening: Opening, source: Source): Replay | null | undefined {
    const { lineCache, symbols } = this.assembler;
    const { first, template } = opening;
    const { useCount } = symbols;
    source.statementStart += opening.indentation;
    let tail = first === null ? null : lineCache.findTail();
    if (tail !== null) source.passLine(lineCache.end);
    else {
      const name = template === null ? undefined : source.parser.tryParse("LastLabel", lineCache.tailStart);
      if (template !== null && name !== undefined && symbols.registerNamed(name) < 0) {
        source.passLine(source.parser.end);
        return this.addNamed(template, name);
      }
      tail = first === null ? null : (source.tryRead("LaterOperands", lineCache.tailStart) ?? null);
      if (tail !== null && symbols.useCount === useCount && source.offset === lineCache.end) lineCache.keepTail(tail);
    }
    if (first === null || tail === null) return undefined;
    const written = tail.length === 1 ? [first, tail[0]] : [first, ...tail];
    return this.addWritten(opening.mnemonic, written, useCount, opening);
  }

  addBits(bits: number): void {
    const { lines, output } = this.assembler;
    if (lines.isWatching) lines.beforeInstruction();
    output.addInstruction(bits);
  }

  /** `.inst` */
  addRaw(halfwords: readonly number[]): void {
    this.blocks.expected.shift();
    const bytes = new Uint8Array(Uint16Array.from(halfwords).buffer);
    this.addItem(bytesItem(bytes, true, this.assembler.provenance), bytes.length);
  }

  /** Null unless the line's opening ends with the mnemonic or with a first operand that is a word. */
  private keepOpening(mnemonic: Mnemonic, written: readonly Written[]): Opening | null {
    const { lineCache, source, options } = this.assembler;
    if (lineCache.end < 0 || written.length === 0) return null;
    const word = written[0];
    // A conditional branch may join an implicit IT block, so it depends on what precedes it.
    if (word.kind !== "word" || (options.implicitIt && mnemonic.condition !== Condition.al)) return null;
    const first = written.length > 1 ? word : null;
    const tailStart = first ? word.start + word.name.length + 1 : word.start;
    if (tailStart !== lineCache.tailStart || (first && source.parser.text[tailStart - 1] !== ",")) return null;
    const known = lineCache.findOpening();
    if (known) return known;
    const opening = { mnemonic, first, indentation: source.statementStart - lineCache.start, template: null };
    lineCache.keepOpening(opening);
    return opening;
  }

  /** Outside IT blocks. `useCount` is that of the symbols before the statement. */
  private addWritten(
    mnemonic: Mnemonic,
    written: readonly Written[],
    useCount: number,
    opening: Opening | null,
  ): Replay | null {
    const { assembler } = this;
    const slot = labelSlotOf(written);
    const earlier = slot < 0 ? undefined : this.templates.get(mnemonic)?.[slot];
    if (earlier) {
      if (opening) opening.template = earlier;
      return this.addLike(earlier, written[written.length - 1]);
    }
    const { isUnified } = assembler;
    const target = assembler.requireTarget();
    const request: Request = { mnemonic, written, widthBytes: mnemonic.widthBytes, insideIt: false, isUnified, target };
    const selection = this.selector.select(request);
    if (slot >= 0 && selection.symbolic[0]?.use === "label") this.remember(selection, request, slot);
    const bits = this.add(selection, request);
    return assembler.symbols.useCount === useCount && !assembler.options.keepsProvenance ? bits : null;
  }

  private remember(selection: Selection, { mnemonic, target }: Request, slot: number): void {
    const templates = this.templates.get(mnemonic) ?? [];
    this.templates.set(mnemonic, templates);
    templates[slot] = templateOf(selection, target, this.assembler.dialect);
  }

  /** An instruction that differs from an earlier one only in its label needs no selecting. */
  private addLike(template: Template, label: Written): Replay | null {
    if (label.kind === "value" && typeof label.value === "object") this.addLabelUse(template, label.value);
    return label.kind === "word" ? this.addNamed(template, label.name) : null;
  }

  private addNamed(template: Template, name: string): Replay | null {
    const { symbols } = this.assembler;
    const label = symbols.reference(name);
    this.addLabelUse(template, label);
    // Only calls repeat enough to be worth keeping.
    if (template.use.instruction.operation !== "bl" || !(label instanceof Label) || label.name === "") return null;
    return this.repetition(template, label);
  }

  private repetition(template: Template, label: Label): Replay {
    return () => this.addLabelUse(template, this.assembler.symbols.referAgain(label));
  }

  private readIt(spelling: string): Replay | null {
    const { assembler, blocks } = this;
    const target = assembler.requireTarget();
    const conditions = blocks.open(spelling, assembler.read("Operands")).slice();
    const instruction = itInstruction(conditions);
    const form = chooseEncoding(instruction, target);
    if (!form) throw new InputError(whyNoForm(instruction, target));
    const selection = { instruction, form, symbolic: [], pooled: null };
    this.addKnown(selection, target);
    return () => {
      blocks.expected.push(...conditions);
      this.addKnown(selection, target);
    };
  }

  private add(selection: Selection, request: Request): number | null {
    const { symbolic, pooled } = selection;
    if (pooled !== null) this.addPoolLoad(selection, pooled, request.target);
    else if (symbolic.length === 0) return this.addKnown(selection, request.target);
    else if (symbolic[0].use === "label")
      this.addLabelUse(templateOf(selection, request.target, this.assembler.dialect), symbolic[0].expression);
    else this.addSymbolic(selection, request);
    return null;
  }

  private addKnown(selection: Selection, target: Target): number {
    const bits = encodeAs(selection.form, selection.instruction);
    const { assembler } = this;
    // Only layout can tell an odd address, and it needs a place to say so.
    if (assembler.options.keepsProvenance || assembler.output.part.mayBeOdd)
      this.addItem(itemOf(selection, target, assembler.provenance), selection.form.bytes);
    else this.addBits(bits);
    return bits;
  }

  private addItem(item: Item, sizeBytes: number): void {
    const { lines, output } = this.assembler;
    output.startCode();
    if (lines.isWatching) lines.beforeInstruction();
    output.add(item, sizeBytes);
  }

  private addPoolLoad(selection: Selection, pooled: Expression | number, target: Target): void {
    const { symbols, output, provenance, dialect } = this.assembler;
    const { instruction } = selection;
    const [register] = instruction.operands;
    const sizeBytes = register >= D0 ? 8 : 4;
    const value = typeof pooled === "number" ? floatBits(pooled, sizeBytes) : (symbols.constantOf(pooled) ?? pooled);
    const move = typeof value === "bigint" ? moveFor(instruction, value, target, dialect === "smallest") : null;
    const form = move && chooseEncoding(move, target);
    if (move && form) {
      this.addKnown({ instruction: move, form, symbolic: [], pooled: null }, target);
      return;
    }
    const word = typeof value === "bigint" && sizeBytes === 4 ? BigInt(wordOf(value) >>> 0) : value;
    this.addItem(
      { kind: "pool-load", instruction, value: word, sizeBytes, target, provenance },
      certainSize(selection, target),
    );
    output.part.hasPoolLoads = true;
  }

  private addSymbolic(selection: Selection, request: Request): void {
    const { assembler } = this;
    const { instruction, symbolic } = selection;
    const { target } = request;
    const operand = symbolic[0];
    const statement: Statement = { kind: "statement", instruction, operand, target, provenance: assembler.provenance };
    const sizeBytes = certainSize(selection, target);
    this.addItem(statement, sizeBytes);
    if (operand.use === "value")
      this.reviseLater(() => this.withValuesKnown(statement, { ...request, widthBytes: Math.max(0, sizeBytes) }));
  }

  private addLabelUse({ use, sizeBytes, heedsSymbol }: Template, expression: Expression): void {
    const { assembler } = this;
    // Most branches lead to a `.L` label, which is taken to stay local.
    const mayChange = heedsSymbol && !(use.isBranch && expression instanceof Label && expression.name.startsWith(".L"));
    if (assembler.options.keepsProvenance) {
      this.addLabelStatement(use, expression, sizeBytes, mayChange);
      return;
    }
    const { lines, output } = assembler;
    const { numbering, statementStart } = assembler.source.written;
    output.startCode();
    if (lines.isWatching) lines.beforeInstruction();
    const mark = output.addLabelUse(use, expression, sizeBytes, numbering, statementStart);
    if (mayChange) this.reviseMarkLater(mark, use);
  }

  private addLabelStatement(use: LabelUse, expression: Expression, sizeBytes: number, mayChange: boolean): void {
    const { provenance } = this.assembler;
    this.addItem(use.statement(expression, provenance), sizeBytes);
    if (!mayChange) return;
    this.reviseLater(() => this.finalUse(use, expression).statement(this.finalAddress(use, expression), provenance));
  }

  private reviseMarkLater(mark: Mark, use: LabelUse): void {
    this.assembler.later(() => {
      mark.use = this.finalUse(use, mark.expression);
      mark.expression = this.finalAddress(use, mark.expression);
    });
  }

  /** Replaces the last item when every symbol is known. */
  private reviseLater(revise: () => Item): void {
    const { items } = this.assembler.output.part;
    const index = items.length - 1;
    this.assembler.later(() => {
      items[index] = revise();
    });
  }

  /** By the end of the text most immediates are constants, and can take the forms that any constant can. */
  private withValuesKnown(statement: Statement, request: Request): Item {
    const { symbols, dialect } = this.assembler;
    const selection = this.selector.select(request);
    const { symbolic, form } = selection;
    if (symbolic.length === 0) return itemOf(selection, request.target, statement.provenance);
    const missing = symbols.firstUndefined(symbolic[0].expression);
    if (missing?.name && dialect !== "smallest") {
      throw new InputError(
        `\`${missing.name}\` is neither a register nor a constant of this file; to load its address, write \`ldr Rd, =${missing.name}\``,
      );
    }
    if (symbolic.length === 1 && form.operation.operands[symbolic[0].position].kind !== "shift") return statement;
    throw new InputError("these operands must be constants that do not depend on the final addresses");
  }

  /** The linker may replace a global, so a branch to one needs its full reach. */
  private finalUse(use: LabelUse, expression: Expression): LabelUse {
    const label = symbolIn(expression);
    if (!use.isBranch || label?.binding !== "global" || use.instruction.widthBytes !== 0) return use;
    return label.visibility === "default" || this.assembler.dialect === "llvm" ? use.widened() : use;
  }

  /** An address of code is odd. */
  private finalAddress(use: LabelUse, expression: Expression): Expression {
    const { symbols, dialect } = this.assembler;
    const label = symbolIn(expression);
    const isOdd = !use.isBranch && dialect === "gnu" && label?.type === "function" && symbols.isDefined(label);
    return isOdd ? symbols.operate("+", expression, 1n) : expression;
  }
}

/** The label in `label` or `label + offset`. */
function symbolIn(expression: Expression): Label | null {
  const label = typeof expression === "object" && "left" in expression ? expression.left : expression;
  return label instanceof Label ? label : null;
}

/** Layout encodes a statement again, so one in another form than it would pick is given as bytes. */
function itemOf({ instruction, form }: Selection, target: Target, provenance: Provenance | null): Item {
  if (chooseEncoding(instruction, target) === form)
    return { kind: "statement", instruction, operand: null, target, provenance };
  const bytes = new Uint8Array(form.bytes);
  writeInstruction(bytes, 0, encodeAs(form, instruction));
  return bytesItem(bytes, true, provenance);
}
