/** One way to fuse two arms of a branch or switch: making it, and setting it apart to be measured. */
import type { Block } from "../../ir/block.js";
import { Builder } from "../../ir/builder.js";
import { cloneBlocks } from "../../ir/clone.js";
import { type Instruction, isLocal, type Local, type Value } from "../../ir/instruction.js";
import { IrFunction, plainPrototype } from "../../ir/module.js";
import { functionType, voidType } from "../../ir/types.js";
import { instructionsOf, isConstantOffset } from "../similar/estimate.js";
import type { Pair } from "../similar/matcher.js";
import { codeAttributes } from "../similar/safety.js";
import { weave } from "../similar/weave.js";

export interface Fusion {
  readonly terminator: Instruction;
  /** What each arm dominates, the arm first. In a switch, the first arm has exactly one case. */
  readonly sides: readonly (readonly Block[])[];
  readonly pairs: readonly Pair[];
  /** What it must save as measured, to be a gain in the end. */
  readonly marginBytes: number;
}

/** The same fusion in a copy, whose instructions `copies` has by their originals' ids. */
export function inCopy(
  { terminator, sides, pairs, marginBytes }: Fusion,
  copies: readonly (Value | undefined)[],
): Fusion {
  const copyOf = ({ id }: Instruction): Instruction => copies[id] as Instruction;
  return {
    terminator: copyOf(terminator),
    sides: sides.map((side) => side.map((block) => copyOf(block.terminator).block)),
    pairs: pairs.map(([own, other]) => [copyOf(own), copyOf(other)]),
    marginBytes,
  };
}

/** Sends both arms' cases to a new block that tells them apart again. */
function branchBetween({ block, operands, targets }: Instruction, first: Block, second: Block): Block {
  const builder = Builder.before(block.terminator);
  builder.block = block.parent.addBlock();
  builder.before = null;
  builder.branch(builder.compare("eq", operands[0], operands[targets.indexOf(first)]), first, second);
  for (const arm of [first, second]) {
    arm.renameIncoming(block, builder.block);
    block.retarget(arm, builder.block);
  }
  return builder.block;
}

export function fuse({ terminator, sides, pairs }: Fusion): void {
  const head = terminator.op === "br" ? terminator.block : branchBetween(terminator, sides[0][0], sides[1][0]);
  weave(head, sides, pairs);
}

/** What the sides read from before the branch: as parameters, or remade if it costs nothing where it is used. */
function gatherInputs({ terminator, sides }: Fusion, exitPhis: readonly Instruction[]): [Local[], Instruction[]] {
  const inside = new Set(sides.flat());
  const seen = new Set<Value>();
  const inputs: Local[] = [];
  const remade: Instruction[] = [];
  const visit = (value: Value, depth: number): void => {
    if (!isLocal(value) || seen.has(value) || (value.kind === "instruction" && inside.has(value.block))) return;
    seen.add(value);
    const isCheap =
      value.kind === "instruction" &&
      (value.op === "alloca" ||
        (depth === 0 && (value.op === "icmp" || value.op === "fcmp" || isConstantOffset(value))));
    if (isCheap) for (const operand of value.operands) visit(operand, depth + 1);
    (isCheap ? remade : inputs).push(value as Instruction);
  };
  for (const { operands } of instructionsOf({ blocks: [...inside] })) for (const value of operands) visit(value, 0);
  for (const phi of exitPhis) for (const from of phi.targets) if (inside.has(from)) visit(phi.incoming(from), 0);
  visit(terminator.operands[0], 0);
  return [inputs, remade];
}

/**
 * A function that holds only the branch and its two sides, and the fusion there. Each way out ends in a call of its
 * own, which takes the values that leave by it.
 */
export function setApart(fusion: Fusion): [IrFunction, Fusion] {
  const { terminator, sides } = fusion;
  const home = terminator.block.parent;
  const blocks = sides.flat();
  const inside = new Set(blocks);
  const exits = [...new Set(blocks.flatMap(({ successors }) => successors))].filter((block) => !inside.has(block));
  const [inputs, remade] = gatherInputs(
    fusion,
    exits.flatMap((exit) => exit.phis()),
  );
  const type = functionType(
    home.prototype.type.result,
    inputs.map((input) => input.type),
    home.prototype.type.variadic,
  );
  const model = new IrFunction(home.name, { ...plainPrototype(type), attributes: codeAttributes([home]) });
  const copies: (Value | undefined)[] = [];
  const copyOf = (value: Value): Value => (isLocal(value) ? (copies[value.id] as Value) : value);
  for (const [position, { id }] of inputs.entries()) copies[id] = model.parameters[position];
  const builder = new Builder(model.addBlock());
  for (const each of remade)
    copies[each.id] = builder.emit(each.op, each.type, each.operands.map(copyOf)).copyProperties(each);
  const stubs = new Map([...exits, null].map((exit) => [exit, model.addBlock()]));
  // The clones must not add themselves to the predecessors of the real exits for good.
  const twins = cloneBlocks(blocks, model, copies);
  for (const twin of twins.values()) {
    twin.setTargets(twin.successors.map((next) => stubs.get(next) ?? next));
    twin.renameIncoming(terminator.block, builder.block);
  }
  const positions = [...terminator.targets.keys()].filter((at) => at === 0 || inside.has(terminator.targets[at]));
  const operands = terminator.op === "br" ? terminator.operands : positions.map((at) => terminator.operands[at]);
  const targets = positions.map((at) => twins.get(terminator.targets[at]) ?? (stubs.get(null) as Block));
  copies[terminator.id] = builder.emit(terminator.op, voidType, operands.map(copyOf), targets);
  for (const [exit, stub] of stubs) {
    const sources = exit?.predecessors.filter((from) => inside.has(from)) ?? [];
    const out = new Builder(stub);
    const froms = sources.map((from) => twins.get(from) as Block);
    const values = (exit?.phis() ?? []).map((phi) =>
      out.emit(
        "phi",
        phi.type,
        sources.map((from) => copyOf(phi.incoming(from))),
        froms,
      ),
    );
    const sink = new IrFunction(
      `exit.${stub.index}`,
      plainPrototype(
        functionType(
          voidType,
          values.map((each) => each.type),
        ),
      ),
    );
    out.call(sink, sink.prototype, values);
    out.emit("unreachable", voidType, []);
  }
  return [model, inCopy(fusion, copies)];
}
