/** Reads an instruction and adds it to the output: as bytes if all of it is known, or else as an item for layout. */
import { writesPc } from "../../isa/effects.js";
import { chooseEncoding, encodeAs, writeInstruction } from "../../isa/encode.js";
import { whyNoForm } from "../../isa/explain.js";
import { floatImmediate } from "../../isa/immediates.js";
import type { Instruction } from "../../isa/instruction.js";
import { bytesItem, type Expression, type Item, type Provenance } from "../../layout/program.js";
import { InputError } from "../../support/errors.js";
import { D0, PC, S0, SP } from "../../target/registers.js";
import type { Target } from "../../target/target.js";
import type { Assembler } from "../assembler.js";
import type { Replay } from "../line-cache.js";
import { floatBits } from "../text.js";
import { changed } from "./aliases.js";
import { wordOf } from "./bind.js";
import { ItBlocks, itInstruction } from "./it-blocks.js";
import { LabelInstruction } from "./label-uses.js";
import { mnemonicOf } from "./mnemonics.js";
import { certainSize, type Request, type Selection, Selector } from "./select.js";
import { labelTemplate, valueTemplate } from "./templates.js";

type Statement = Extract<Item, { kind: "statement" }>;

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

  constructor(private readonly assembler: Assembler) {
    this.blocks = new ItBlocks(assembler);
    this.selector = new Selector(assembler.symbols, assembler.dialect);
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
    const { isUnified, lineCache, symbols, options } = assembler;
    const request: Request = { mnemonic, written, widthBytes: mnemonic.widthBytes, insideIt, isUnified, target };
    const selection = this.selector.select(request);
    const endsBlock = insideIt && writesPc(selection.instruction);
    if (endsBlock && blocks.expected.length > 0)
      throw new InputError("a branch must be the last instruction of its IT block");
    if (insideIt && expected === undefined) {
      blocks.addImplicitly(mnemonic.condition, target, endsBlock, () => this.add(selection, request));
      return null;
    }
    const usesSymbols = symbols.useCount !== useCount;
    const bits = this.add(selection, request);
    if (lineCache.wantsTemplate && lineCache.shape.isWhole && !endsBlock) {
      const template = usesSymbols
        ? labelTemplate(assembler, selection, request)
        : valueTemplate(assembler, this.selector, request);
      lineCache.keepTemplate(template && expected !== undefined ? blocks.within(template, expected) : template);
    }
    return usesSymbols || options.keepsProvenance ? null : bits;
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

  addItem(item: Item, sizeBytes: number): void {
    const { lines, output } = this.assembler;
    output.startCode();
    if (lines.isWatching) lines.beforeInstruction();
    output.add(item, sizeBytes);
  }

  /** Replaces the last item when every symbol is known. */
  reviseLater(revise: () => Item): void {
    const { items } = this.assembler.output.part;
    const index = items.length - 1;
    this.assembler.later(() => {
      items[index] = revise();
    });
  }

  addKnown(selection: Selection, target: Target): number {
    const bits = encodeAs(selection.form, selection.instruction);
    const { assembler } = this;
    // Only layout can tell an odd address, and it needs a place to say so.
    if (assembler.options.keepsProvenance || assembler.output.part.mayBeOdd)
      this.addItem(itemOf(selection, target, assembler.provenance), selection.form.bytes);
    else this.addBits(bits);
    return bits;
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
      new LabelInstruction(this.assembler, selection, request.target).add(symbolic[0].expression);
    else this.addSymbolic(selection, request);
    return null;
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
}

/** Layout encodes a statement again, so one in another form than it would pick is given as bytes. */
function itemOf({ instruction, form }: Selection, target: Target, provenance: Provenance | null): Item {
  if (chooseEncoding(instruction, target) === form) {
    // A template uses its operands again.
    const copy = changed(instruction, instruction.operation, instruction.operands.slice());
    return { kind: "statement", instruction: copy, operand: null, target, provenance };
  }
  const bytes = new Uint8Array(form.bytes);
  writeInstruction(bytes, 0, encodeAs(form, instruction));
  return bytesItem(bytes, true, provenance);
}
