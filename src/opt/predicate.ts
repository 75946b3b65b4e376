/**
 * Phi-predication (Chuang, Calder and Ferrante, CGO 2003): flattens an acyclic region into one block in which every
 * operation always writes its result, so the code stays ordinary SSA. Phis become selects on the guards of guards.ts,
 * and accesses that may not run become one-lane masked ones. It is kept where it measures smaller. Forced, it leaves an
 * innermost loop without calls with no branch but its exits and its back edge. Needs ordinary IR.
 *
 *     br %c, more, join;  more: %n = add %x, 1;  join: phi [%n, more], [%x, head]    =>    select %c, %n, %x
 */
import type { Block } from "../ir/block.js";
import { Builder } from "../ir/builder.js";
import { trueConstant, undefinedConstant, wordConstant, zeroConstant } from "../ir/constants.js";
import { clearBlock, distinctSuccessors, dropIncoming, removeUnreachableBlocks } from "../ir/edit.js";
import { dropPromises, isSafeToSpeculate } from "../ir/effects.js";
import { type Instruction, noAttributes, type Value } from "../ir/instruction.js";
import { IrFunction, type Module, plainPrototype } from "../ir/module.js";
import { functionType, pointerType, type Type, vectorType, voidType } from "../ir/types.js";
import { present } from "../support/errors.js";
import { Dominators } from "../support/graph.js";
import { PostDominators } from "../support/post-dominators.js";
import { Guards } from "./guards.js";
import type { FunctionPass, PassContext } from "./pass.js";
import {
  findRegions,
  joinNestedLoops,
  type Region,
  regionAt,
  separateLoopExits,
  testLoopsAtBottom,
} from "./predicable-regions.js";
import { tidyControlFlow } from "./simplify-cfg.js";
import { Trials } from "./trials.js";

const BUDGETS = { quick: 0, normal: 40, max: 20_000 };

function callMasked(builder: Builder, module: Module, access: Instruction, operands: Value[], result: Type): Value {
  const { accessType: type } = access;
  const lane = type.kind === "pointer" ? "p0" : `${type.kind[0]}${type.bits}`;
  const name = `llvm.masked.${access.op}.v1${lane}.p0`;
  const prototype = plainPrototype(
    functionType(
      result,
      operands.map((operand) => operand.type),
    ),
  );
  const callee = module.globals.get(name) ?? module.add(new IrFunction(name, prototype));
  const aligned = new Map([["align", `${access.alignBytes}`]]);
  const parameterAttributes = operands.map((operand) => (operand.type === pointerType ? aligned : noAttributes));
  return builder.call(callee, { ...prototype, parameterAttributes }, operands);
}

/** A load under a false guard touches nothing and gives zero. */
function qualify(builder: Builder, module: Module, access: Instruction, guard: Value): void {
  const asVector = (value: Value): Value => {
    const type = vectorType(value.type, 1);
    return builder.emit("insertelement", type, [undefinedConstant(type, "poison"), value, wordConstant(0)]);
  };
  const [first, second] = access.operands;
  if (access.op === "store") {
    callMasked(builder, module, access, [asVector(first), second, asVector(guard)], voidType);
    access.erase();
    return;
  }
  const type = vectorType(access.type, 1);
  const loaded = callMasked(builder, module, access, [first, asVector(guard), zeroConstant(type)], type);
  access.replaceWith(builder.emit("extractelement", access.type, [loaded, wordConstant(0)]));
}

/** Flattens one region into its head. The analyses stay good for regions that share no block with it. */
class Flattening {
  private readonly builder: Builder;
  private readonly guards: Guards;

  constructor(
    private readonly region: Region,
    private readonly dominators: Dominators<Block>,
    postDominators: PostDominators<Block>,
    private readonly module: Module,
  ) {
    this.builder = Builder.before(region.blocks[0].terminator);
    this.guards = new Guards(region.blocks, postDominators, this.builder);
  }

  run(): void {
    const { blocks, exit } = this.region;
    const [head, ...inner] = blocks;
    for (const block of inner) for (const instruction of block.instructions().slice(0, -1)) this.move(instruction);
    const phis = exit.phis();
    const values = phis.map((phi) => this.choose(phi));
    for (const successor of distinctSuccessors(head)) dropIncoming(successor, head);
    head.terminator.erase();
    this.builder.before = null;
    this.builder.jump(exit);
    for (const [position, phi] of phis.entries()) phi.addIncoming(values[position], head);
    for (const block of inner) clearBlock(block);
  }

  private move(instruction: Instruction): void {
    const { builder } = this;
    const { op, block } = instruction;
    builder.origin = instruction.origin;
    if (op === "phi") {
      instruction.replaceWith(this.choose(instruction));
      return;
    }
    const isAccess = op === "store" || (op === "load" && !isSafeToSpeculate(instruction));
    const guard = isAccess ? this.guards.of(block, builder.block) : null;
    if (guard !== null && guard !== trueConstant) qualify(builder, this.module, instruction, guard);
    else dropPromises(builder.block.insert(instruction, builder.before));
  }

  /** The edge taken into a join is from the last of its predecessors that ran, so each overrides those before it. */
  private choose(phi: Instruction): Value {
    const sources = this.region.blocks.filter((block) => phi.targets.includes(block));
    const root = sources.reduce((common, source) => this.dominators.commonDominator(common, source));
    let value = phi.incoming(sources[0]);
    for (const source of sources.slice(1)) {
      const incoming = phi.incoming(source);
      if (incoming !== value) value = this.builder.select(this.guards.of(source, root), incoming, value);
    }
    return value;
  }
}

function flattenAt(head: Block, { module, target }: PassContext): [] {
  const dominators = new Dominators(head.parent.blocks);
  const postDominators = new PostDominators(head.parent.blocks);
  new Flattening(present(regionAt(head, dominators, postDominators, target)), dominators, postDominators, module).run();
  return [];
}

/** Takes the largest regions, as many in each round as share no block. */
function flattenAll(subject: IrFunction, context: PassContext): void {
  for (let progressed = true; progressed; ) {
    progressed = false;
    tidyControlFlow(subject);
    const dominators = new Dominators(subject.blocks);
    const postDominators = new PostDominators(subject.blocks);
    const taken = new Set<Block>();
    for (const region of findRegions(dominators, postDominators, context.target)) {
      if (region.blocks.some((block) => taken.has(block)) || !context.permit(predicate.name, subject)) continue;
      for (const block of region.blocks) taken.add(block);
      new Flattening(region, dominators, postDominators, context.module).run();
      progressed = true;
    }
  }
}

function run(subject: IrFunction, context: PassContext): boolean {
  if (context.isForced(predicate.name)) {
    joinNestedLoops(subject);
    separateLoopExits(subject);
    flattenAll(subject, context);
    testLoopsAtBottom(subject);
    tidyControlFlow(subject);
    return true;
  }
  if (subject.blocks.length < 3 || subject.valueCount > BUDGETS[context.effort]) return false;
  const trials = new Trials(predicate.name, subject, context, BUDGETS);
  const regions = findRegions(new Dominators(subject.blocks), new PostDominators(subject.blocks), context.target);
  const promising = regions
    .filter((region) => region.isPromising)
    .sort((first, second) => first.weight - second.weight);
  const taken = new Set<Block>();
  for (const { blocks } of promising) {
    if (blocks.some((block) => taken.has(block))) continue;
    if (!trials.attempt((find) => flattenAt(find(blocks[0].terminator).block, context))) continue;
    for (const block of blocks) taken.add(block);
  }
  if (taken.size > 0) removeUnreachableBlocks(subject);
  return taken.size > 0;
}

export const predicate: FunctionPass = { name: "predicate", effort: "normal", run };
