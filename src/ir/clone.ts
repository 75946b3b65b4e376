/** Copies of blocks and functions, for inlining and for trying a transformation before keeping it. */
import type { Block } from "./block.js";
import { type Instruction, isLocal, type Value } from "./instruction.js";
import { IrFunction } from "./module.js";

/**
 * Appends copies of `blocks` to `into`. `values` maps local ids to their replacements, and gains the copies; locals
 * and blocks that are outside the region and not mapped stay as they are.
 */
export function cloneBlocks(
  blocks: readonly Block[],
  into: IrFunction,
  values: (Value | undefined)[],
): Map<Block, Block> {
  const copies = new Map(blocks.map((block) => [block, into.addBlock(block.name)]));
  const pairs: Instruction[] = [];
  for (const [block, blockCopy] of copies) {
    blockCopy.addressTaken = block.addressTaken;
    for (let source = block.first; source !== null; source = source.next) {
      const copy = into.create(source.op, source.type, []).copyProperties(source);
      if (source.targets.length > 0) copy.targets = source.targets.map((target) => copies.get(target) ?? target);
      values[source.id] = blockCopy.insert(copy);
      pairs.push(source, copy);
    }
  }
  for (let at = 0; at < pairs.length; at += 2) {
    pairs[at + 1].setOperands(
      pairs[at].operands.map((value) => (isLocal(value) ? (values[value.id] ?? value) : value)),
    );
  }
  return copies;
}

/** A function with the same name and symbol properties and no body, in no module. */
export function emptyCopy(source: IrFunction, prototype = source.prototype): IrFunction {
  const copy = new IrFunction(source.name, prototype);
  copy.linkage = source.linkage;
  copy.visibility = source.visibility;
  copy.unnamedAddress = source.unnamedAddress;
  copy.section = source.section;
  copy.comdat = source.comdat;
  copy.alignBytes = source.alignBytes;
  copy.origin = source.origin;
  copy.signature = source.signature;
  return copy;
}

/** `values` receives each original's copy, by id. Block addresses still name the original's blocks. */
export function cloneFunction(
  source: IrFunction,
  values: (Value | undefined)[] = new Array(source.valueCount),
): IrFunction {
  const copy = emptyCopy(source);
  for (const parameter of source.parameters) values[parameter.id] = copy.parameters[parameter.position];
  cloneBlocks(source.blocks, copy, values);
  return copy;
}
