/**
 * Replaces a phi by one load, where memory holds the phi's value on every way in. Needs legal IR. It undoes LLVM's
 * partial redundancy elimination, which repeats a load in some predecessors and holds a register through the others.
 *
 *     a: store %x, %p; br join                    a: store %x, %p; br join
 *     b: call @f(); %y = load %p; br join   =>    b: call @f(); br join
 *     join: %v = phi [%x, a], [%y, b]             join: %v = load %p
 */
import type { Block } from "../ir/block.js";
import { Builder } from "../ir/builder.js";
import { wordConstant } from "../ir/constants.js";
import { valueOnEdge } from "../ir/edit.js";
import { isOrdered, mayWriteMemory } from "../ir/effects.js";
import { Flag, type Instruction, isLocal, type Value } from "../ir/instruction.js";
import { addressOperand, mayOverlap, splitAddress } from "../ir/memory.js";
import type { IrFunction } from "../ir/module.js";
import { eraseIfDead } from "../opt/dead-code.js";
import { Dominators } from "../support/graph.js";

/** How many instructions are looked at for one phi. */
const MAX_STEPS = 400;

/** At the end of `block`, `value` is to be what the model load would read from `base`. */
interface Claim {
  readonly block: Block;
  readonly value: Value;
  readonly base: Value | null;
}

/** Follows claims backwards until an access proves each. One that comes round again is proved by the others. */
class Proof {
  private readonly claims: Claim[] = [];
  private readonly offsetBytes: number;
  private steps = 0;
  /** The least that any of the accesses says. */
  alignBytes: number;

  constructor(private readonly model: Instruction) {
    this.offsetBytes = splitAddress(model.operands[0]).offsetBytes;
    this.alignBytes = model.alignBytes;
  }

  holdsAtTop(block: Block, value: Value, base: Value | null): boolean {
    if (!this.claimInPredecessors({ block, value, base })) return false;
    for (const claim of this.claims) if (!this.check(claim)) return false;
    return true;
  }

  private claimInPredecessors({ block, value, base }: Claim): boolean {
    for (const from of block.predecessors) {
      const claim = {
        block: from,
        value: valueOnEdge(value, from, block),
        base: base && valueOnEdge(base, from, block),
      };
      const earlier = this.claims.find((other) => other.block === from);
      if (earlier === undefined) this.claims.push(claim);
      else if (earlier.value !== claim.value || earlier.base !== claim.base) return false;
      if (++this.steps > MAX_STEPS) return false;
    }
    return block.predecessors.length > 0;
  }

  private check(claim: Claim): boolean {
    const { model, offsetBytes } = this;
    const { block, value, base } = claim;
    for (let at = block.last; at !== null && at.op !== "phi"; at = at.previous) {
      if (++this.steps > MAX_STEPS || at === base || isOrdered(at)) return false;
      if (at !== value && at.op !== "store") {
        if (mayWriteMemory(at)) return false;
        continue;
      }
      if (at === value && at.op !== "load") return false;
      const address = splitAddress(addressOperand(at));
      if (address.base === base && address.offsetBytes === offsetBytes) return this.shows(at, value);
      if (
        at === value ||
        mayOverlap(address, at.accessType.sizeBytes, { base, offsetBytes }, model.accessType.sizeBytes)
      ) {
        return false;
      }
    }
    return this.claimInPredecessors(claim);
  }

  private shows(access: Instruction, value: Value): boolean {
    const { accessType, flags } = this.model;
    this.alignBytes = Math.min(this.alignBytes, access.alignBytes);
    if (access.accessType !== accessType) return false;
    if (access.op === "load") return ((access.flags ^ flags) & Flag.signed) === 0;
    return access.operands[0] === value && accessType.bits >= 32;
  }
}

function isLoadOnlyFor(phi: Instruction, value: Value): value is Instruction {
  return value.kind === "instruction" && value.op === "load" && value.users.every((user) => user === phi);
}

/** The value at the top of the phi's block that stands for `base` on the edge from `from`; undefined if none does. */
function baseAtJoin(
  base: Value | null,
  from: Block,
  join: Block,
  dominators: Dominators<Block>,
): Value | null | undefined {
  if (base?.kind !== "instruction" || (base.block !== join && dominators.dominates(base.block, join))) return base;
  return join.phis().find((phi) => phi.incoming(from) === base);
}

function reload(phi: Instruction, dominators: Dominators<Block>): boolean {
  const { block, operands } = phi;
  const position = operands.findIndex((value) => isLoadOnlyFor(phi, value));
  if (position < 0) return false;
  const model = operands[position] as Instruction;
  const address = splitAddress(model.operands[0]);
  const base = baseAtJoin(address.base, phi.targets[position], block, dominators);
  const proof = new Proof(model);
  if (base === undefined || base === phi || !proof.holdsAtTop(block, phi, base)) return false;
  const builder = new Builder(block, block.firstAfterPhis);
  const isFixed = base === null || !isLocal(base);
  if (isFixed && isLocal(model.operands[0])) return false;
  let place = isFixed ? model.operands[0] : base;
  if (!isFixed && address.offsetBytes !== 0) place = builder.binary("add", base, wordConstant(address.offsetBytes));
  const load = builder.load(phi.type, place, proof.alignBytes).copyProperties(model);
  load.alignBytes = proof.alignBytes;
  const incoming = [...operands];
  phi.replaceWith(load);
  incoming.forEach(eraseIfDead);
  return true;
}

export function reloadPhis(subject: IrFunction): boolean {
  const dominators = new Dominators(subject.blocks);
  let changed = false;
  for (const block of dominators.order) {
    if (block.first?.op !== "phi" || block.firstAfterPhis?.op === "extractvalue") continue;
    for (const phi of block.phis()) if (phi.placed && reload(phi, dominators)) changed = true;
  }
  return changed;
}
