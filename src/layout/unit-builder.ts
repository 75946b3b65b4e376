/** Turns compiled units into pieces. */
import { writesPc } from "../isa/effects.js";
import { encode } from "../isa/encode.js";
import { Condition, type Instruction } from "../isa/instruction.js";
import { fail, present } from "../support/errors.js";
import { LR } from "../target/registers.js";
import { Feature, has } from "../target/target.js";
import { offsetFrom } from "./addresses.js";
import { ConstantTable, loadableValue } from "./constant-table.js";
import { Branch, FarWay, type InstructionItem, instructionOf, Piece, type Row, settingFlags, Table } from "./pieces.js";
import {
  type CodeItem,
  type CompiledCode,
  FAR_JUMP_THRESHOLD_BYTES,
  type Label,
  type PlacedUnit,
  type Provenance,
  type Reference,
  type SourceItem,
} from "./program.js";
import type { RowBuilder } from "./row-builder.js";

/** An island can go only between pieces, so runs are kept short. */
const RUN_BYTES = 24;

export function instructionItem(instruction: Instruction, provenance: Provenance | null): InstructionItem {
  return { provenance, kind: "instruction", instruction, reference: null };
}

export function leavesForGood(instruction: Instruction): boolean {
  const { operation, condition } = instruction;
  const mayLeave = operation === "pop" || operation === "bx" || operation === "mov.r" || operation.startsWith("ldr.");
  return mayLeave && condition === Condition.al && writesPc(instruction);
}

export class UnitBuilder {
  private readonly row: Row;
  private readonly constants: ConstantTable;
  private readonly hopsBranches: boolean;
  private readonly poolsMoves: boolean;
  /** The run that the next instruction may join. */
  private run: Piece | null = null;
  private isHot = false;
  /** Units on Armv6-M that may not have saved lr, as their first and last pieces. */
  private readonly smallUnits: [Piece, Piece][] = [];

  constructor(
    private readonly builder: RowBuilder,
    private readonly code: CompiledCode,
  ) {
    this.row = builder.row;
    this.hopsBranches = code.isEnabled("hop-branches");
    this.poolsMoves = code.isEnabled("prune-pools");
    this.constants = new ConstantTable(this.row, this.poolsMoves);
  }

  /** Returns the unit's first piece. */
  addUnit({ unit, alignBytes, hasSignificantAddress, isHot }: PlacedUnit): Piece {
    const { builder, row } = this;
    if (alignBytes > 2) builder.align(alignBytes, null);
    const firstIndex = row.pieces.length;
    const symbols = [unit.label];
    builder.addLabel(unit.label);
    this.isHot = isHot;
    this.run = null;
    for (const item of unit.items) {
      if (item.kind === "instruction") this.addInstruction(item);
      else if (item.kind !== "label") this.addItem(item);
      else if (item.label !== unit.label) {
        builder.addLabel(item.label);
        if (item.label.type === "function") symbols.push(item.label);
        this.run = null;
      } else if (row.pieces.length > firstIndex) fail(`${unit.label.name} does not name the start of its unit`);
    }
    let sizeBytes = 0;
    for (let index = firstIndex; index < row.pieces.length; index++) sizeBytes += row.pieces[index].sizeBytes;
    if (sizeBytes === 0 && hasSignificantAddress)
      this.addInstruction(instructionItem(instructionOf("udf", [0xfe]), null));
    const last = builder.close();
    last.isBarrier = true;
    last.allowsPool = true;
    const first = row.pieces[firstIndex];
    first.isSignificant = hasSignificantAddress;
    for (const label of symbols) builder.addresses.lastPieces.set(label, last);
    if (!has(row.target, Feature.baseline) && !(sizeBytes > FAR_JUMP_THRESHOLD_BYTES && unit.items.some(savesLink))) {
      this.smallUnits.push([first, last]);
    }
    return first;
  }

  /** Gives pooled objects their places. */
  finish(): void {
    this.constants.finish();
    for (const contents of this.code.objects) {
      const place = new Piece(this.row, -1, null);
      present(this.constants.addressOf(contents.label), "a load of a pooled object").object = { contents, place };
      this.builder.addresses.define(contents.label, place);
    }
  }

  /** Finds where branches and tables lead, once every section's labels are defined. */
  resolve(): void {
    const { row } = this;
    for (const { goal } of row.branches) {
      goal.destination = this.pieceOf(goal.label, goal.isTailCall);
      if (has(row.target, Feature.baseline)) goal.farWay = FarWay.call;
    }
    for (const table of row.tables) {
      table.destinations = table.targets.map(
        (label) => this.pieceOf(label, false) ?? fail("a table leaves its section"),
      );
    }
    // Pools can stretch a small unit beyond the reach of b.
    for (const [first, last] of this.smallUnits) {
      for (let index = first.index; index <= last.index; index++) {
        const goal = row.pieces[index].branch?.goal;
        const to = goal?.destination?.index ?? -1;
        if (goal && !goal.isTailCall && to >= first.index && to <= last.index) goal.farWay = FarWay.keepingLink;
      }
    }
  }

  /** Follows aliases. Null if the label is in another section or, for a call, if the linker may replace it. */
  private pieceOf(given: Label, isCall: boolean): Piece | null {
    const { addresses } = this.builder;
    const label = addresses.canonical(given);
    const meant = addresses.program.equates.get(label);
    const piece = addresses.pieceOf(typeof meant === "object" && "name" in meant ? meant : label);
    return piece?.row === this.row && !(isCall && label.binding === "weak") ? piece : null;
  }

  private addItem(item: Exclude<CodeItem, { kind: "instruction" | "label" }>): void {
    const { provenance } = item;
    switch (item.kind) {
      case "jump":
        this.addBranch(item.condition, -1, item.target, FarWay.call, provenance);
        break;
      case "jump-if-zero": {
        const hasZeroTest = item.register < 8 && has(this.row.target, Feature.baseline);
        if (!hasZeroTest) this.addInstruction(instructionItem(settingFlags("cmp.i", [item.register, 0]), provenance));
        const condition = item.whenZero ? Condition.eq : Condition.ne;
        this.addBranch(condition, hasZeroTest ? item.register : -1, item.target, FarWay.call, provenance);
        break;
      }
      case "tail-call":
        this.addBranch(Condition.al, -1, item.target, item.spareRegister, provenance, true);
        break;
      case "table-jump": {
        const piece = this.addPiece(provenance, true);
        piece.table = new Table(piece, item.register, item.targets);
        piece.sizeBytes = 4 + item.targets.length;
        this.row.tables.push(piece.table);
        break;
      }
      case "literal":
        this.constants.addLiteral(this.addPiece(provenance, false), item.register, item.words);
        break;
      case "barrier":
        this.addPiece(provenance, true);
        break;
      case "assembly":
        this.addAssembly(present(this.code.expansions.get(item), "the expansion of inline assembly"));
    }
    this.run = null;
  }

  private addPiece(provenance: Provenance | null, isBarrier: boolean): Piece {
    const piece = this.builder.addPiece(provenance);
    piece.isBarrier = isBarrier;
    piece.allowsPool = true;
    piece.isHot = this.isHot;
    return piece;
  }

  private addBranch(
    condition: number,
    register: number,
    label: Label,
    farWay: number,
    provenance: Provenance | null,
    isTailCall = false,
  ): void {
    const piece = this.addPiece(provenance, condition === Condition.al);
    const goal = { label, destination: null, isTailCall, farWay };
    piece.branch = new Branch(piece, condition, register, goal, this.hopsBranches && !this.isHot);
    piece.sizeBytes = 2;
    this.row.branches.push(piece.branch);
  }

  private addInstruction(item: InstructionItem): void {
    const { row } = this;
    const { instruction, reference, provenance } = item;
    if (instruction.insideIt) row.pieces[row.pieces.length - 1].allowsPool = false;
    if (reference && instruction.operation !== "bl") {
      this.addReferring(instruction, reference, provenance);
      return;
    }
    const bits = encode(instruction, row.target);
    const value = bits > 0xffff && this.poolsMoves && !this.isHot ? loadableValue(instruction) : null;
    if (value !== null) {
      const words = [{ label: null, addend: value, kind: "plain" }] as const;
      this.addItem({ provenance, kind: "literal", register: instruction.operands[0], words });
      return;
    }
    if (this.run === null || this.run.isBarrier || this.run.sizeBytes >= RUN_BYTES) {
      this.run = this.addPiece(provenance, false);
      this.run.firstInstruction = row.instructions.length;
    }
    const { run } = this;
    row.instructions.push(item);
    row.encodings.push(bits);
    run.instructionCount++;
    run.sizeBytes += bits > 0xffff ? 4 : 2;
    run.allowsPool = true;
    run.isBarrier = leavesForGood(instruction);
  }

  private addReferring(instruction: Instruction, { label, addend }: Reference, provenance: Provenance | null): void {
    const { operation, operands } = instruction;
    const use = operation === "b" ? "label" : operation === "movt" ? "upper16" : "lower16";
    const operand = { position: operands.length - 1, expression: offsetFrom(label, addend), use } as const;
    this.builder.addSource({ kind: "statement", instruction, operand, target: this.row.target, provenance });
    this.builder.close().allowsPool = true;
    this.run = null;
  }

  /** A load that no `.ltorg` follows in the same text uses the section's pools. */
  private addAssembly(items: readonly SourceItem[]): void {
    const { builder } = this;
    const lastPool = items.findLastIndex((item) => item.kind === "pool");
    items.forEach((item, index) => {
      if (item.kind === "pool-load" && index > lastPool)
        this.constants.addWritten(builder.addPiece(item.provenance), item);
      else builder.addSource(item);
    });
    if (items.length > 0) builder.close().allowsPool = true;
  }
}

function savesLink(item: CodeItem): boolean {
  return (
    item.kind === "instruction" && item.instruction.operation === "push" && item.instruction.operands[0] >> LR === 1
  );
}
