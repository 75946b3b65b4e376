/** Reads an instruction and adds it to the output: as bytes if all of it is known, or else as an item for layout. */
import { writesPc } from "../../isa/effects.js";
import { chooseEncoding, encodeAs, writeInstruction } from "../../isa/encode.js";
import { whyNoForm } from "../../isa/explain.js";
import { floatImmediate } from "../../isa/immediates.js";
import type { Instruction } from "../../isa/instruction.js";
import { type Expression, type Item, Label, type Provenance, type SymbolicOperand } from "../../layout/program.js";
import { InputError } from "../../support/errors.js";
import { D0, PC, S0, SP } from "../../target/registers.js";
import type { Target } from "../../target/target.js";
import type { Assembler, Replay } from "../assembler.js";
import { UNKNOWN_SIZE } from "../output.js";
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

/** For a symbol alone or after one register, a number for that register; otherwise -1. */
function labelSlotOf({ written }: Request): number {
  const [first, second] = written;
  if (written.length === 1) return first.kind === "word" && !first.writeBack ? 0 : -1;
  const isPair = written.length === 2 && first.kind === "word" && second.kind === "word";
  return isPair && first.register >= 0 && second.register < 0 && !first.writeBack && !second.writeBack
    ? first.register + 1
    : -1;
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
  private readonly labelSelections = new Map<Mnemonic, Selection[]>();

  constructor(private readonly assembler: Assembler) {
    this.blocks = new ItBlocks(assembler);
    this.selector = new Selector(assembler.symbols, assembler.dialect);
  }

  /** Whether an instruction that is known needs only to have its bits added. */
  get isRoutine(): boolean {
    return this.blocks.expected.length === 0 && !this.assembler.output.part.mayBeOdd;
  }

  forgetSelections(): void {
    this.labelSelections.clear();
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
    const { isUnified } = assembler;
    const request: Request = { mnemonic, written, widthBytes: mnemonic.widthBytes, insideIt, isUnified, target };
    const addLikeEarlier = insideIt ? null : this.likeEarlier(request);
    if (addLikeEarlier) {
      addLikeEarlier();
      // A conditional branch may join an implicit IT block, so it depends on what comes before it.
      return assembler.options.implicitIt ? null : addLikeEarlier;
    }
    const selection = this.selector.select(request);
    if (!insideIt) {
      this.remember(selection, request);
      const bits = this.add(selection, request);
      return assembler.symbols.useCount === useCount && !assembler.options.keepsProvenance ? bits : null;
    }
    const endsBlock = writesPc(selection.instruction);
    if (endsBlock && blocks.expected.length > 0)
      throw new InputError("a branch must be the last instruction of its IT block");
    if (expected !== undefined) this.add(selection, request);
    else blocks.addImplicitly(mnemonic.condition, target, endsBlock, () => this.add(selection, request));
    return null;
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
    this.addItem({ kind: "bytes", bytes, isCode: true, provenance: this.assembler.provenance }, bytes.length);
  }

  private remember(selection: Selection, request: Request): void {
    const slot = selection.symbolic[0]?.use === "label" ? labelSlotOf(request) : -1;
    if (slot < 0) return;
    const selections = this.labelSelections.get(request.mnemonic) ?? [];
    this.labelSelections.set(request.mnemonic, selections);
    selections[slot] = selection;
  }

  /** An instruction that differs from an earlier one only in its label needs no selecting. */
  private likeEarlier(request: Request): (() => void) | null {
    const earlier = this.labelSelections.get(request.mnemonic)?.[labelSlotOf(request)];
    const last = request.written[request.written.length - 1];
    if (!earlier || last.kind !== "word") return null;
    const { instruction, form } = earlier;
    const { position } = earlier.symbolic[0];
    return () => {
      const operand: SymbolicOperand = {
        position,
        expression: this.assembler.symbols.reference(last.name),
        use: "label",
      };
      this.addSymbolic({ instruction, form, symbolic: [operand], pooled: null }, request);
    };
  }

  private readIt(spelling: string): null {
    const target = this.assembler.requireTarget();
    const instruction = itInstruction(this.blocks.open(spelling, this.assembler.read("Operands")));
    const form = chooseEncoding(instruction, target);
    if (!form) throw new InputError(whyNoForm(instruction, target));
    this.addKnown({ instruction, form, symbolic: [], pooled: null }, target);
    return null;
  }

  private add(selection: Selection, request: Request): number | null {
    const { symbolic, pooled } = selection;
    if (pooled !== null) this.addPoolLoad(selection, pooled, request.target);
    else if (symbolic.length === 0) return this.addKnown(selection, request.target);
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

  private addItem(item: Item, sizeBytes: number): number {
    const { lines, output } = this.assembler;
    output.startCode();
    if (lines.isWatching) lines.beforeInstruction();
    return output.add(item, sizeBytes);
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
    const [operand] = symbolic;
    const statement: Statement = { kind: "statement", instruction, operand, target, provenance: assembler.provenance };
    const sizeBytes = certainSize(selection, target);
    const index = this.addItem(statement, sizeBytes);
    const { items } = assembler.output.part;
    const isTemporary = operand.expression instanceof Label && operand.expression.name.startsWith(".L");
    if (operand.use === "value") {
      assembler.later(() => {
        items[index] = this.withValuesKnown(statement, { ...request, widthBytes: Math.max(0, sizeBytes) });
      });
    } else if (
      assembler.dialect !== "smallest" &&
      !isTemporary &&
      (instruction.operation === "b" || instruction.operation === "adr")
    ) {
      assembler.later(() => {
        items[index] = this.withSymbolKnown(statement, operand);
      });
    }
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

  /** The linker may replace a global, so a branch to one needs its full reach; and an address of code is odd. */
  private withSymbolKnown(statement: Statement, operand: SymbolicOperand): Item {
    const { symbols, dialect } = this.assembler;
    const { instruction, target } = statement;
    const { expression } = operand;
    const label = typeof expression === "object" && "left" in expression ? expression.left : expression;
    if (!(label instanceof Label)) return statement;
    if (instruction.operation === "adr") {
      const isOdd = dialect === "gnu" && label.type === "function" && symbols.isDefined(label);
      return isOdd
        ? { ...statement, operand: { ...operand, expression: symbols.operate("+", expression, 1n) } }
        : statement;
    }
    const isReplaceable = label.binding === "global" && (label.visibility === "default" || dialect === "llvm");
    const wide = { ...instruction, widthBytes: 4 };
    return isReplaceable && instruction.widthBytes === 0 && chooseEncoding(wide, target)
      ? { ...statement, instruction: wide }
      : statement;
  }
}

/** Layout encodes a statement again, so one in another form than it would pick is given as bytes. */
function itemOf({ instruction, form }: Selection, target: Target, provenance: Provenance | null): Item {
  if (chooseEncoding(instruction, target) === form)
    return { kind: "statement", instruction, operand: null, target, provenance };
  const bytes = new Uint8Array(form.bytes);
  writeInstruction(bytes, 0, encodeAs(form, instruction));
  return { kind: "bytes", bytes, isCode: true, provenance };
}
