/** The function that stands for some like regions, and the calls that replace them. */
import { Block } from "../../ir/block.js";
import { Builder } from "../../ir/builder.js";
import { type Constant, undefinedConstant, wordConstant } from "../../ir/constants.js";
import { dropIncoming, insertPhi, splitBlock } from "../../ir/edit.js";
import { hasSideEffects, mayReadMemory } from "../../ir/effects.js";
import { Flag, type Instruction, replaceAllUses, type Value } from "../../ir/instruction.js";
import { MORE_REGISTERS } from "../../ir/legal.js";
import { type GlobalVariable, type IrFunction, type Module, plainPrototype } from "../../ir/module.js";
import { repairDominance } from "../../ir/ssa.js";
import { arrayType, functionType, i32, pointerType, structType, type Type, voidType } from "../../ir/types.js";
import { present } from "../../support/errors.js";
import { type Column, Columns } from "../similar/columns.js";
import { sum, wordsOf } from "../similar/estimate.js";
import { reconcile } from "../similar/operations.js";
import { codeAttributes, HELPER_ATTRIBUTE, internalFunction } from "../similar/safety.js";
import { tidyControlFlow } from "../simplify-cfg.js";
import { constantTable, elementAddress } from "../tables.js";
import type { Join, Region } from "./region.js";
import type { Item } from "./sequence.js";

/** What AAPCS passes in registers. */
const STANDARD_WORDS = 4;
/** From this many float constants on, the address of a row is shorter than a load of each. */
const MIN_ROW_LENGTH = 3;

/** Where the helper finds an operand: a constant, a parameter's position, or the position of one of its own results. */
type Source = Value | number | { readonly kind: "inside"; readonly position: number };

/** Joins of one shape, at most one from each region. */
interface JoinRow {
  readonly model: Join;
  readonly modelRegion: Region;
  readonly members: (Join | undefined)[];
}

function isWordFloat({ kind, type }: Value): boolean {
  return kind === "float" && type.bits === 32;
}

/** Moves a load from the row to its user, so that it holds a register only briefly. */
function loadLate(load: Instruction): void {
  const [user] = load.users;
  if (load.users.length === 1 && user.op !== "phi") user.block.insert(load, user);
}

function joinRows(regions: readonly Region[], joins: readonly Join[][]): JoinRow[] {
  const rows = new Map<string, JoinRow>();
  for (const [at, region] of regions.entries()) {
    for (const join of joins[at]) {
      let key = [join.exit, join.phi.type.id, ...join.values.map((value) => region.positionOf(value))].join();
      while (rows.get(key)?.members[at]) key += "'";
      const row = rows.get(key) ?? { model: join, modelRegion: region, members: regions.map(() => undefined) };
      row.members[at] = join;
      rows.set(key, row);
    }
  }
  return [...rows.values()];
}

export class Helper {
  readonly inputs = new Columns();
  /** The inputs that are passed one by one, and those that each call gives as one row of constants. */
  readonly passed: readonly Column[];
  readonly tabled: readonly Column[];
  /** The results are these positions' values, then the joins, then the exit's number if there are several. */
  readonly escapes: readonly number[];
  private readonly joins: readonly JoinRow[];
  private readonly operandSources: readonly Source[][];
  private readonly joinSources: readonly Source[][];
  private readonly resultTypes: readonly Type[];
  private readonly model: Region;

  constructor(readonly regions: readonly Region[]) {
    const [model] = regions;
    this.model = model;
    const joins = regions.map((region) => region.joins());
    this.escapes = [...new Set(regions.flatMap((region, at) => region.escapes(joins[at])))].sort((a, b) => a - b);
    this.joins = joinRows(regions, joins);
    const sourceOf = (position: number, column: () => Value[]): Source =>
      position >= 0 ? { kind: "inside", position } : this.inputs.add(column());
    this.operandSources = model.instructions.map(({ operands }, row) =>
      operands.map((operand, at) =>
        sourceOf(model.positionOf(operand), () => regions.map(({ instructions }) => instructions[row].operands[at])),
      ),
    );
    this.joinSources = this.joins.map(({ model: { values }, modelRegion, members }) =>
      values.map((value, at) => {
        const filler =
          value.kind === "instruction" || value.kind === "argument" ? undefinedConstant(value.type) : value;
        return sourceOf(modelRegion.positionOf(value), () => members.map((join) => join?.values[at] ?? filler));
      }),
    );
    const floats = this.inputs.varying.filter((column) => column.every(isWordFloat));
    this.tabled = floats.length >= MIN_ROW_LENGTH ? floats : [];
    this.passed = this.inputs.varying.filter((column) => !this.tabled.includes(column));
    this.resultTypes = [
      ...this.escapes.map((position) => (model.items[position] as Instruction).type),
      ...this.joins.map((row) => row.model.phi.type),
      ...(model.exitCount > 1 ? [i32] : []),
    ];
  }

  get parameterTypes(): Type[] {
    return [...this.passed.map(([value]) => value.type), ...(this.tabled.length > 0 ? [pointerType] : [])];
  }

  get inputWords(): number {
    return sum(this.parameterTypes, wordsOf);
  }

  get resultWords(): number {
    return sum(this.resultTypes, wordsOf);
  }

  build(name: string): IrFunction {
    const { model, resultTypes } = this;
    const result = resultTypes.length > 1 ? structType(resultTypes) : (resultTypes[0] ?? voidType);
    const homes = this.regions.map(({ home }) => home);
    const attributes = new Map([...codeAttributes(homes), [HELPER_ATTRIBUTE, ""]]);
    if (Math.max(this.inputWords, this.resultWords) > STANDARD_WORDS) attributes.set(MORE_REGISTERS, "");
    if (model.isStraight && !model.instructions.some(hasSideEffects)) {
      const reads = this.tabled.length > 0 || model.instructions.some(mayReadMemory);
      attributes.set("memory", reads ? "read" : "none").set("willreturn", "");
    }
    if (model.exitCount === 0) attributes.set("noreturn", "");
    const prototype = {
      ...plainPrototype(functionType(result, this.parameterTypes)),
      callingConvention: "fastcc",
      attributes,
    };
    const helper = internalFunction(name, prototype, homes[0]);
    const entry = helper.addBlock();
    const copies = model.items.map((item) => (item instanceof Block ? helper.addBlock() : this.copy(item, helper)));
    const exits = Array.from({ length: model.exitCount }, () => helper.addBlock());
    const inputs = this.inputs.varying.map((column) => this.receive(column, entry));
    const resolve = (source: Source): Value => {
      if (typeof source === "number") return inputs[source];
      return source.kind === "inside" ? (copies[source.position] as Instruction) : source;
    };
    const last = this.place(copies, entry, exits);
    if (model.fallsThrough) new Builder(last).jump(exits[exits.length - 1]);
    for (const [row, original] of model.instructions.entries()) {
      const copy = copies[model.positionOf(original)] as Instruction;
      copy.setOperands(this.operandSources[row].map(resolve));
      if (copy.op === "phi") copy.targets = original.targets.map((from) => this.blockOf(from.terminator, copies));
    }
    if (exits.length > 0) this.addReturn(exits, copies, resolve);
    for (const input of inputs) if (input.kind === "instruction") loadLate(input);
    repairDominance(helper);
    tidyControlFlow(helper);
    return helper;
  }

  /** Replaces every region by a call. */
  install(helper: IrFunction, module: Module, hasFrameObjects: (caller: IrFunction) => boolean): void {
    // One region's result can be another's input, so all the calls hold their arguments before any result is replaced.
    const calls = this.regions.map(({ instructions: [first] }, at) => {
      const values = this.passed.map((column) => column[at]);
      if (this.tabled.length > 0) values.push(module.add(this.rowOf(at, helper, module)));
      const call = Builder.before(first).call(helper, helper.prototype, values);
      if (!hasFrameObjects(first.block.parent)) call.flags |= Flag.tail;
      return call;
    });
    for (const [at, call] of calls.entries()) this.replace(at, call);
  }

  private receive(column: Column, entry: Block): Value {
    const { parameters } = entry.parent;
    const position = this.tabled.indexOf(column);
    if (position < 0) return parameters[this.passed.indexOf(column)];
    const builder = new Builder(entry);
    const { type } = column[0];
    return builder.load(
      type,
      elementAddress(builder, parameters[this.passed.length], type, wordConstant(position)),
      type.alignBytes,
    );
  }

  private rowOf(at: number, helper: IrFunction, module: Module): GlobalVariable {
    const elements = this.tabled.map((column) => column[at] as Constant);
    const row = constantTable(helper, {
      kind: "aggregate",
      type: arrayType(elements[0].type, elements.length),
      elements,
    });
    row.name = module.unusedName(row.name);
    return row;
  }

  private copy(original: Instruction, helper: IrFunction): Instruction {
    const copy = helper.create(original.op, original.type, []).copyProperties(original);
    const position = this.model.positionOf(original);
    for (const { items } of this.regions) reconcile(copy, items[position] as Instruction);
    // The helper has no frame objects for a callee to touch.
    if (copy.op === "call" && !(copy.flags & Flag.notail)) copy.flags |= Flag.tail;
    return copy;
  }

  private blockOf(original: Instruction, copies: readonly Item[]): Block {
    return (copies[this.model.positionOf(original)] as Instruction).block;
  }

  /** Returns the last block. */
  private place(copies: readonly Item[], entry: Block, exits: readonly Block[]): Block {
    const { model } = this;
    const targets = [...model.exits.keys()];
    let block = entry;
    for (const [position, copy] of copies.entries()) {
      if (copy instanceof Block) {
        block = copy;
        continue;
      }
      const original = model.items[position] as Instruction;
      if (copy.op !== "phi") {
        copy.targets = original.targets.map(
          (target) => (copies[model.positionOf(target)] as Block | undefined) ?? exits[targets.indexOf(target)],
        );
      }
      block.insert(copy);
    }
    return block;
  }

  private addReturn(exits: readonly Block[], copies: readonly Item[], resolve: (source: Source) => Value): void {
    const helper = exits[0].parent;
    const builder = new Builder(helper.addBlock());
    const sources = [...this.model.exits.values()];
    for (const exit of exits) new Builder(exit).jump(builder.block);
    const results: Value[] = this.escapes.map((position) => copies[position] as Instruction);
    for (const [row, { model }] of this.joins.entries()) {
      const from = sources[model.exit].map((source) => this.blockOf(source, copies));
      results.push(insertPhi(exits[model.exit], this.joinSources[row].map(resolve), from));
    }
    const numbers = exits.map((_, exit) => wordConstant(exit));
    if (exits.length > 1) results.push(insertPhi(builder.block, numbers, exits));
    const { result } = helper.prototype.type;
    const pack = (sofar: Value, value: Value, index: number): Value => {
      const insert = builder.emit("insertvalue", result, [sofar, value]);
      insert.detail = { kind: "indices", indices: [index] };
      return insert;
    };
    builder.emit("ret", voidType, results.length > 1 ? [results.reduce(pack, undefinedConstant(result))] : results);
  }

  private replace(at: number, call: Instruction): void {
    const region = this.regions[at];
    const builder = Builder.before(region.instructions[0]);
    const results = this.resultTypes.map((type, index, all) =>
      all.length > 1 ? builder.extract(call, index, type) : call,
    );
    for (const [index, position] of this.escapes.entries()) {
      replaceAllUses(region.items[position] as Instruction, results[index]);
    }
    const joined = new Map(
      this.joins.map(({ members }, row) => [members[at]?.phi, results[this.escapes.length + row]]),
    );
    const destinations = region.isStraight ? null : leave(region, call.block, joined);
    for (const instruction of region.instructions) instruction.erase();
    if (destinations === null) return;
    for (const item of region.items) if (item instanceof Block) new Builder(item).emit("unreachable", voidType, []);
    builder.before = null;
    dispatch(builder, results[results.length - 1], destinations);
  }
}

/** Makes the phis after a region expect `from` instead of the region's blocks. Returns where each exit goes. */
function leave(region: Region, from: Block, joined: ReadonlyMap<Instruction | undefined, Value>): Block[] {
  const destinations = [...region.exits.keys()];
  if (region.fallsThrough) {
    const last = region.items[region.items.length - 1];
    const rest = present(last instanceof Block ? last.first : last.next);
    const { block } = rest;
    destinations.push(splitBlock(rest));
    block.terminator.erase();
  }
  for (const [target, sources] of region.exits) {
    const phis = target.phis();
    const values = phis.map((phi) => joined.get(phi) ?? phi.incoming(sources[0].block));
    for (const source of sources) dropIncoming(target, source.block);
    for (const [at, phi] of phis.entries()) phi.addIncoming(values[at], from);
  }
  return destinations;
}

function dispatch(builder: Builder, exit: Value, destinations: readonly Block[]): void {
  if (destinations.length === 0) builder.emit("unreachable", voidType, []);
  else if (destinations.length === 1) builder.jump(destinations[0]);
  else {
    const cases = destinations.slice(0, -1);
    const numbers = cases.map((_, number) => wordConstant(number));
    builder.emit("switch", voidType, [exit, ...numbers], [destinations[cases.length], ...cases]);
  }
}
