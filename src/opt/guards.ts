/**
 * The condition under which each block of an acyclic region runs, from control dependence, by Park and Schlansker's RK
 * algorithm ("On Predicated Execution", 1991): blocks that depend on the same edges share one guard (R), and a guard is
 * the OR of those edges (K). Guards combine by `select`, since a compare under a false guard may be poison.
 */
import type { Block } from "../ir/block.js";
import type { Builder } from "../ir/builder.js";
import { falseConstant, trueConstant } from "../ir/constants.js";
import { distinctSuccessors } from "../ir/edit.js";
import type { Instruction, Value } from "../ir/instruction.js";
import { present } from "../support/errors.js";
import type { PostDominators } from "../support/post-dominators.js";

interface Edge {
  readonly terminator: Instruction;
  readonly from: Block;
  readonly to: Block;
}

export class Guards {
  private readonly dependences = new Map<Block, Edge[]>();
  private readonly made = new Map<string, Value>();

  /** `blocks` is the region. Guards are emitted through `builder` when first asked for. */
  constructor(
    blocks: readonly Block[],
    private readonly postDominators: PostDominators<Block>,
    private readonly builder: Builder,
  ) {
    for (const block of blocks) this.dependences.set(block, []);
    for (const from of blocks) {
      const meeting = postDominators.parent(from);
      for (const to of distinctSuccessors(from)) {
        for (let at = to; at !== meeting; at = present(postDominators.parent(at))) {
          this.dependences.get(at)?.push({ terminator: from.terminator, from, to });
        }
      }
    }
  }

  /** Whether `block` runs, given that `root`, which dominates it, does. */
  of(block: Block, root: Block): Value {
    if (this.postDominators.postDominates(block, root)) return trueConstant;
    const edges = present(this.dependences.get(block));
    const key = `${root.index} ${edges.map(({ from, to }) => `${from.index}>${to.index}`)}`;
    return this.once(key, () => this.anyOf(edges.map((edge) => this.edgeGuard(edge, root))));
  }

  private once(key: string, make: () => Value): Value {
    const value = this.made.get(key) ?? make();
    this.made.set(key, value);
    return value;
  }

  /** A compare that is false under a false guard. */
  private edgeGuard(edge: Edge, root: Block): Value {
    const guard = this.of(edge.from, root);
    const taken = this.once(`${edge.from.index}>${edge.to.index}`, () => this.condition(edge));
    return guard === trueConstant ? taken : this.builder.select(guard, taken, falseConstant);
  }

  private anyOf(conditions: readonly Value[]): Value {
    return conditions.reduce((any, condition) => this.builder.select(any, trueConstant, condition));
  }

  private condition({ terminator: { op, operands, targets }, to }: Edge): Value {
    const [value] = operands;
    const isOpposite = op === "br" ? to === targets[1] : to === targets[0];
    const cases = operands.filter((_, position) => position > 0 && (targets[position] === to) !== isOpposite);
    const test = op === "br" ? value : this.anyOf(cases.map((label) => this.builder.compare("eq", value, label)));
    return isOpposite ? this.builder.binary("xor", test, trueConstant) : test;
  }
}
