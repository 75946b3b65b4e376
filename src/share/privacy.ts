/** Which functions only this module's own calls can enter, and the convention that each starts from. */
import { Flag } from "../ir/instruction.js";
import { type Signature, stackLocation } from "../ir/legal.js";
import { i32 } from "../ir/types.js";
import { type Convention, NOWHERE, standardConvention } from "../machine/convention.js";
import { positionsOf } from "../support/bits.js";
import { present } from "../support/errors.js";
import { S0 } from "../target/registers.js";
import type { CallNode } from "./call-graph.js";

/** More would leave a caller on Thumb-1 nothing to work with. */
const MAX_REGISTER_PARAMETERS = 6;

function areSame(ours: readonly number[], theirs: readonly number[]): boolean {
  let at = 0;
  while (at < ours.length && ours[at] === theirs[at]) at++;
  return at === ours.length && at === theirs.length;
}

export function isSameSignature(first: Signature, second: Signature): boolean {
  return (
    first.stackBytes === second.stackBytes &&
    areSame(first.parameters, second.parameters) &&
    areSame(first.results, second.results)
  );
}

/** Any entry that a stranger can reach obeys AAPCS, and so does one whose stack arguments are an area, not values. */
export function isPrivate({ subject, legal, escapes, isExact, sites, calls }: CallNode): boolean {
  const signature = present(legal.signature);
  if (!subject.isLocal || escapes || !isExact || subject.prototype.type.variadic || subject.hasAttribute("optnone"))
    return false;
  if (subject.prototype.parameterAttributes.some((attributes) => attributes.has("byval"))) return false;
  if (calls.concat(sites.map(({ call }) => call)).some(({ flags }) => flags & Flag.musttail)) return false;
  return sites.every(
    ({ call: { detail } }) =>
      detail?.kind === "call" && detail.signature !== null && isSameSignature(detail.signature, signature),
  );
}

/** For a private function: unread parameters are not passed, and words that would be on the stack go in registers. */
export function compactConvention({ legal }: CallNode, usable: number): Convention {
  const standard = standardConvention(present(legal.signature));
  const isUsed = (position: number): boolean => legal.parameters[position].users.length > 0;
  const parameters = standard.parameters.map((location, position) => (isUsed(position) ? location : NOWHERE));
  const free = positionsOf(usable).filter((register) => !parameters.includes(register));
  const stacked = parameters.flatMap((location, position) => (location < 0 ? [position] : []));
  if (stacked.some((position) => legal.parameters[position].type !== i32)) return { ...standard, parameters };
  const registerCount = parameters.filter((location) => location >= 0 && location < S0).length;
  const room = Math.min(free.length, MAX_REGISTER_PARAMETERS - registerCount);
  for (const [at, position] of stacked.entries())
    parameters[position] = at < room ? free[at] : stackLocation(4 * (at - room));
  return { ...standard, parameters, stackBytes: 4 * Math.max(0, stacked.length - room) };
}
