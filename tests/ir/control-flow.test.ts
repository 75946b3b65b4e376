import test from "ava";
import fc from "fast-check";
import { Builder } from "../../src/ir/builder.js";
import { wordConstant } from "../../src/ir/constants.js";
import { IrFunction, plainPrototype } from "../../src/ir/module.js";
import { SsaVariable } from "../../src/ir/ssa.js";
import { functionType, i32, voidType } from "../../src/ir/types.js";
import { Dominators } from "../../src/support/graph.js";
import { Loops } from "../../src/support/loops.js";
import { PostDominators } from "../../src/support/post-dominators.js";

/** Each list holds the blocks that one block goes to. */
function graph(successors) {
  const subject = new IrFunction("f", plainPrototype(functionType(voidType, [i32])));
  const blocks = successors.map(() => subject.addBlock());
  for (const [index, list] of successors.entries()) {
    const targets = list.map((target) => blocks[1 + (target % (blocks.length - 1))]);
    new Builder(blocks[index]).emit(targets.length > 0 ? "switch" : "ret", voidType, [], targets);
  }
  return blocks;
}

const graphs = fc
  .array(fc.array(fc.nat(11), { maxLength: 3 }), { minLength: 2, maxLength: 12, size: "max" })
  .map(graph);
const holds = (t, property) => t.notThrows(() => fc.assert(property, { seed: 1, numRuns: 500 }));

function reach(starts, next, avoided = null) {
  const found = new Set(starts.filter((block) => block !== avoided));
  for (const block of found) for (const other of block[next]) if (other !== avoided) found.add(other);
  return found;
}

test("a loop holds the blocks that reach a latch without passing its header", (t) => {
  const isRight = (blocks) => {
    const dominators = new Dominators(blocks);
    const loops = new Loops(dominators);
    const bodies = loops.all.map(({ header, latches }) => reach(latches, "predecessors", header).add(header));
    return dominators.order.every(
      (block) =>
        loops.depthOf(block) === bodies.filter((body) => body.has(block)).length &&
        loops.all.every(
          (loop, at) =>
            loops.contains(loop, block) === bodies[at].has(block) &&
            loop.blocks().includes(block) === bodies[at].has(block),
        ),
    );
  };
  holds(t, fc.property(graphs, isRight));
});

test("a block post-dominates those that cannot return without it", (t) => {
  const isRight = (blocks) => {
    const exits = blocks.filter(({ successors }) => successors.length === 0);
    fc.pre(reach(exits, "predecessors").size === blocks.length);
    const postDominators = new PostDominators(blocks);
    return blocks.every((later) => {
      const escaping = reach(exits, "predecessors", later);
      return blocks.every((earlier) => postDominators.postDominates(later, earlier) === !escaping.has(earlier));
    });
  };
  holds(t, fc.property(graphs, isRight));
});

test("along any path, a variable's phis give its latest definition", (t) => {
  const isRight = (blocks, defined, turns) => {
    const variable = new SsaVariable(i32);
    const defines = ({ index }) => index === 0 || defined.includes(index);
    for (const block of blocks.filter(defines)) variable.define(block, wordConstant(block.index));
    const starts = blocks.map((block) => variable.valueAtStart(block));
    const phiValues = new Map();
    const read = (value) => phiValues.get(value) ?? value.word;
    let [block, latest] = [blocks[0], 0];
    for (const turn of turns) {
      const next = block.successors[turn % block.successors.length];
      if (next === undefined) break;
      for (const [phi, value] of next.phis().map((phi) => [phi, read(phi.incoming(block))])) phiValues.set(phi, value);
      if (read(starts[next.index]) !== latest) return false;
      block = next;
      if (defines(block)) latest = block.index;
    }
    return true;
  };
  holds(
    t,
    fc.property(graphs, fc.array(fc.nat(11), { maxLength: 4 }), fc.array(fc.nat(5), { minLength: 30 }), isRight),
  );
});

test("a value crosses 10,000 nested loops without a phi or a deep call stack", (t) => {
  const count = 10_000;
  const blocks = graph(
    Array.from({ length: 2 * count + 2 }, (_, at) => (at > 2 * count ? [] : at > count ? [at, 2 * count - at] : [at])),
  );
  const variable = new SsaVariable(i32);
  variable.define(blocks[0], wordConstant(7));
  t.is(variable.valueAtStart(blocks.at(-1)), wordConstant(7));
  t.is(new Loops(new Dominators(blocks)).depthOf(blocks[count]), count);
});
