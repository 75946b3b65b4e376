/**
 * Gives neighbouring accesses one base, placed so that most of them have 16-bit forms: device registers at absolute
 * addresses, the fields of a global, and the far fields of a large struct. Needs legal IR. The base is frozen, so that
 * selection does not fold it back.
 *
 *     store %a, 0x4001340c                 %base = freeze 0x40013404
 *     store %b, 0x40013404        =>       store %a, (add %base, 8)
 *                                          store %b, %base
 */
import type { Block } from "../ir/block.js";
import { Builder } from "../ir/builder.js";
import { addressConstant, wordConstant } from "../ir/constants.js";
import { type Instruction, isLocal, replaceAllUses, type Value } from "../ir/instruction.js";
import { addressOperand, splitAddress } from "../ir/memory.js";
import type { GlobalValue, IrFunction } from "../ir/module.js";
import { i32 } from "../ir/types.js";
import { highMask } from "../support/bits.js";
import { Dominators, reversePostorder } from "../support/graph.js";
import { addTo } from "../support/lists.js";
import { int32s } from "../support/slab.js";
import type { Target } from "../target/target.js";
import type { RefineContext } from "./choices.js";
import { type BasePrices, chooseBases, type Site, siteBytes } from "./choose-bases.js";
import { addBytes, constantBytes, LITERAL_BYTES } from "./costs.js";
import { isFolded, isInFrame } from "./liveness.js";

export const REBASE_PASS = "rebase";

// Averages: whether a base keeps its register is known only after allocation.
/** What taking one more register costs. */
const REGISTER_BYTES = 1;
/** What holding a pointer across a call or a join costs. */
const HOLD_BYTES = 1.5;
/** The same for a constant, which can be loaded again instead. */
const REMAKE_BYTES = 1;
/** What the start of a window saves, because other functions have it in their pools too. */
const SHARED_LITERAL_BYTES = 1.5;
/** The reach of a narrow load, and the usual spacing of a device's blocks of registers. */
const GLOBAL_WINDOW_BYTES = 128;
const DEVICE_WINDOW_BYTES = 1024;

/** Null is address 0. */
type Root = Value | null;

function isGlobal(root: Root): root is GlobalValue {
  return root?.kind === "variable" || root?.kind === "alias";
}

/** An `add` that feeds a phi is a loop's step, which is cheapest in place. */
function addressAt(instruction: Instruction): Value | null {
  const { op, operands, users } = instruction;
  if (op === "load" || op === "store") return addressOperand(instruction);
  const isOffset = op === "add" && operands[1].kind === "integer" && !isFolded(instruction);
  return isOffset && !users.some((user) => user.op === "phi") ? instruction : null;
}

class Rebaser {
  private readonly sitesOf = new Map<Root, Site[]>();
  /** By id: a number shared by instructions that no call or join separates. */
  private readonly stretch: Int32Array;
  /** By id: its place in reverse postorder. */
  private readonly position: Int32Array;
  private dominators: Dominators<Block> | null = null;
  private readonly target: Target;

  constructor(
    private readonly subject: IrFunction,
    private readonly context: RefineContext,
  ) {
    this.target = context.target;
    this.stretch = int32s(subject.valueCount);
    this.position = int32s(subject.valueCount);
    let stretchCount = 0;
    let position = 0;
    const { stretch, position: positions } = this;
    const order = reversePostorder(subject.blocks);
    for (let rank = 0; rank < order.length; rank++) {
      const { predecessors, first } = order[rank];
      let current = predecessors.length === 1 ? stretch[predecessors[0].terminator.id] : ++stretchCount;
      for (let at = first; at !== null; at = at.next) {
        const { op, id } = at;
        if (op === "call") current = ++stretchCount;
        else if (op === "load" || op === "store" || op === "add") this.addSite(at);
        stretch[id] = current;
        positions[id] = position++;
      }
    }
  }

  run(): void {
    const plans: [Root, Site[]][] = [];
    this.sitesOf.forEach((sites, root) => {
      const prices = root === null || isGlobal(root) ? this.priceConstant(root, sites) : this.pricePointer(root, sites);
      if (prices === null) return;
      chooseBases(this.target, sites, prices);
      plans.push([root, sites]);
    });
    for (const [root, sites] of plans) {
      const served = new Map<number, Site[]>();
      for (const site of sites) if (site.baseBytes !== null) addTo(served, site.baseBytes, site);
      for (const [baseBytes, group] of served) this.rewrite(root, baseBytes, group);
    }
  }

  private addSite(instruction: Instruction): void {
    const address = addressAt(instruction);
    if (address === null) return;
    const { base, offsetBytes } = splitAddress(address);
    if (base !== null && !isGlobal(base) && (!isLocal(base) || isInFrame(base) || isOffset(base))) return;
    addTo(this.sitesOf, base, { instruction, offsetBytes, bytes: 0, baseBytes: null });
  }

  private areApart(earlier: Site, later: Site): boolean {
    return this.stretch[earlier.instruction.id] !== this.stretch[later.instruction.id];
  }

  /** Left alone, each address is a constant of its own. */
  private priceConstant(root: GlobalValue | null, sites: readonly Site[]): BasePrices | null {
    if (root?.threadLocal) return null;
    const { target } = this;
    const windowBytes = root === null ? DEVICE_WINDOW_BYTES : GLOBAL_WINDOW_BYTES;
    const baseBytes = (offset: number): number =>
      Math.min(
        root === null ? constantBytes(target, offset) : LITERAL_BYTES,
        offset % windowBytes === 0 ? LITERAL_BYTES - SHARED_LITERAL_BYTES : Infinity,
      );
    const counts = countOffsets(sites);
    for (const site of sites) {
      const share = (baseBytes(site.offsetBytes) - 2) / (counts.get(site.offsetBytes) ?? 1);
      // The hair makes a base that ties with this still be chosen.
      site.bytes = siteBytes(target, site.instruction, 0) + 2 + share + 0.01;
    }
    return {
      alternatives: (offset) =>
        root === null
          ? [offset & -windowBytes, offset & highMask(Math.min(32, Math.clz32(offset) + 8))]
          : [offset & -windowBytes],
      baseBytes,
      replacesRoot: () => false,
      gapBytes: (earlier, later) => (this.areApart(earlier, later) ? REMAKE_BYTES : 0),
    };
  }

  /** Left alone, an offset out of reach goes through a register. */
  private pricePointer(root: Value, sites: readonly Site[]): BasePrices | null {
    const { target } = this;
    if (sites.length < 2 || sites.every((site) => siteBytes(target, site.instruction, site.offsetBytes) <= 2))
      return null;
    const counts = countOffsets(sites);
    for (const site of sites) {
      site.bytes = siteBytes(target, site.instruction, site.offsetBytes);
      if (site.bytes !== Infinity) continue;
      const share = (constantBytes(target, site.offsetBytes) - 2) / (counts.get(site.offsetBytes) ?? 1);
      site.bytes = siteBytes(target, site.instruction, 0) + 2 + share;
    }
    return {
      alternatives: () => [],
      baseBytes: (offset) => addBytes(target, offset, true) + REGISTER_BYTES,
      gapBytes: (earlier, later) => (this.areApart(earlier, later) ? HOLD_BYTES : 0),
      replacesRoot: (served) => this.areLastUses(root, served),
    };
  }

  /** Whether nothing needs the root once a base for these sites is made, so that the base can take its register. */
  private areLastUses(root: Value, served: readonly Site[]): boolean {
    const place = this.placeFor(served);
    const members = new Set(served.map(({ instruction }) => instruction));
    const isSettled = (user: Instruction): boolean => {
      if (members.has(user)) return true;
      if (user.op === "phi") return false;
      if (isFolded(user)) return user.users.every(isSettled);
      return this.position[user.id] < this.position[place.id];
    };
    return isLocal(root) && root.users.every(isSettled);
  }

  /** The last place that comes before all the sites. */
  private placeFor(sites: readonly Site[]): Instruction {
    this.dominators ??= new Dominators(this.subject.blocks);
    let block = sites[0].instruction.block;
    for (const { instruction } of sites) block = this.dominators.commonDominator(block, instruction.block);
    return sites[0].instruction.block === block ? sites[0].instruction : block.terminator;
  }

  private rewrite(root: Root, baseBytes: number, sites: readonly Site[]): void {
    if (!this.context.permit(REBASE_PASS, sites[0].instruction.block.parent)) return;
    const builder = Builder.before(this.placeFor(sites));
    let address: Value = wordConstant(baseBytes);
    if (isGlobal(root)) address = addressConstant(root, baseBytes, i32);
    else if (root !== null) address = builder.binary("add", root, address);
    const base = builder.emit("freeze", i32, [address]);
    for (const { instruction, offsetBytes } of sites) {
      const distance = wordConstant(offsetBytes - baseBytes);
      const near = distance.word === 0 ? base : Builder.before(instruction).binary("add", base, distance);
      if (instruction.op === "add") replaceAllUses(instruction, near);
      else instruction.setOperand(instruction.op === "store" ? 1 : 0, near);
    }
  }
}

function isOffset(value: Value): boolean {
  return value.kind === "instruction" && value.op === "add" && value.operands[1].kind === "integer";
}

function countOffsets(sites: readonly Site[]): Map<number, number> {
  const counts = new Map<number, number>();
  for (const { offsetBytes } of sites) counts.set(offsetBytes, (counts.get(offsetBytes) ?? 0) + 1);
  return counts;
}

export function rebaseAddresses(subject: IrFunction, context: RefineContext): boolean {
  new Rebaser(subject, context).run();
  return true;
}
