/**
 * Rewrites branches that only their neighbours in the final order can make redundant.
 *
 *     b    next    =>                 beq 1f     =>   bne callee        beq far    =>   bne near
 *     next:            next:          b   callee                        b   near        b   far
 *                                  1:
 */
import { Condition } from "../isa/instruction.js";
import { slackBytes } from "./branches.js";
import type { Branch, Piece, Row } from "./pieces.js";

function isEmpty(piece: Piece): boolean {
  return piece.sizeBytes === 0 && piece.source === null && piece.table === null;
}

function remove(branch: Branch): void {
  branch.piece.branch = null;
  branch.piece.sizeBytes = 0;
}

/** Whether nothing lies between `piece` and `destination`. If so, the caller must let control run from one to the other. */
function isFollowedBy(piece: Piece, destination: Piece | null): destination is Piece {
  if (destination === null || destination.index <= piece.index) return false;
  let index = piece.index + 1;
  while (index < destination.index && isEmpty(piece.row.pieces[index])) index++;
  return index === destination.index;
}

function letFallThrough(from: Piece, to: Piece): void {
  for (let index = from.index; index < to.index; index++) from.row.pieces[index].isBarrier = false;
}

/** Whether emptying `piece` would give two significant units one address. */
function keepsAddressesApart(piece: Piece): boolean {
  const { pieces } = piece.row;
  if (!piece.isSignificant) return false;
  for (let index = piece.index + 1; index < pieces.length; index++) {
    if (pieces[index].isSignificant) return true;
    if (pieces[index].sizeBytes > 0) break;
  }
  return false;
}

/** The unconditional branch that only `branch` falls into. */
function partnerOf({ piece, condition }: Branch): Branch | null {
  const next = condition === Condition.al ? undefined : piece.row.pieces.at(piece.index + 1);
  return next && !next.isLabelled && next.branch?.condition === Condition.al ? next.branch : null;
}

export function removeNeedlessBranches(row: Row, turnsBranches: boolean): void {
  for (const branch of row.branches.toReversed()) {
    const { piece } = branch;
    const { destination } = branch.goal;
    const partner = turnsBranches ? partnerOf(branch) : null;
    if (isFollowedBy(piece, destination) && !keepsAddressesApart(piece)) {
      remove(branch);
      letFallThrough(piece, destination);
    } else if (partner && isFollowedBy(partner.piece, destination)) {
      remove(partner);
      letFallThrough(partner.piece, destination);
      branch.condition ^= 1;
      branch.goal = partner.goal;
    }
  }
  row.branches = row.branches.filter((branch) => branch.piece.branch === branch);
}

/** Gives the farther goal of a pair to its unconditional branch. Returns whether any changed; they must then be reset. */
export function turnPairs(row: Row): boolean {
  let hasTurned = false;
  for (const branch of row.branches) {
    const partner = branch.piece.sizeBytes > 2 || branch.via ? partnerOf(branch) : null;
    const near = partner?.goal.destination;
    if (!partner || !near) continue;
    branch.guardBytes = 0;
    branch.leapBytes = 2;
    hasTurned = true;
    if (slackBytes(branch, near.offsetBytes) < 0) continue;
    [branch.goal, partner.goal] = [partner.goal, branch.goal];
    branch.condition ^= 1;
  }
  return hasTurned;
}
