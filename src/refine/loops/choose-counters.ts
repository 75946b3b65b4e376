/**
 * Gives each loop its cheapest counters: pointers that the accesses advance or an index that needs no scaling, a count
 * down to zero whose flags the branch uses, and no second counter where the first will do. Needs legal IR.
 *
 *     for (i = 0; i != n; i++) sum += a[i];     =>     for (p = a, c = n; c != 0; c--) sum += *p++;
 */
import { Builder } from "../../ir/builder.js";
import { addressConstant, isRelocatable, wordConstant } from "../../ir/constants.js";
import { insertPhi } from "../../ir/edit.js";
import type { Instruction, IntegerPredicate, Value } from "../../ir/instruction.js";
import type { IrFunction } from "../../ir/module.js";
import { invertInteger } from "../../ir/predicates.js";
import { i32 } from "../../ir/types.js";
import { eraseIfDead } from "../../opt/dead-code.js";
import { present } from "../../support/errors.js";
import { Dominators } from "../../support/graph.js";
import { Loops } from "../../support/loops.js";
import type { RefineContext, RefinePass } from "../choices.js";
import { isAddressOf } from "../costs.js";
import { type Counter, type ExitTest, findCounters, LoopView, type Term } from "./counters.js";
import { type Group, type Plan, Planner } from "./plan.js";

const MAX_COUNTERS = 8;
/** Plans whose estimates are this close are worth compiling both. */
const DOUBT_BYTES = 2;

/** Computes a sum before the loop. */
function sumAtEntry({ dominators, header }: LoopView, terms: readonly Term[], offset: number): Value {
  const builder = Builder.before(present(dominators.parent(header)).terminator);
  let constant = offset;
  let sum: Value | null = null;
  for (const { value, factor } of terms.toSorted((first, second) => second.factor - first.factor)) {
    if (value.kind === "integer") constant = (constant + Math.imul(value.word, factor)) | 0;
    else if (sum !== null && factor === -1) sum = builder.binary("sub", sum, value);
    else {
      const product = factor === 1 ? value : builder.binary("mul", value, wordConstant(factor));
      sum = sum === null ? product : builder.binary("add", sum, product);
    }
  }
  if (sum?.kind === "address" && isRelocatable(sum.global, constant))
    return addressConstant(sum.global, sum.offsetBytes + constant, i32);
  if (sum === null) return wordConstant(constant);
  return constant === 0 ? sum : builder.binary("add", sum, wordConstant(constant));
}

/** A new counter that is advanced just before `site`. */
function addCounter({ header, latch }: LoopView, start: Value, step: number, site: Instruction): Counter {
  const phi = insertPhi(
    header,
    header.predecessors.map(() => start),
    header.predecessors,
  );
  const next = Builder.before(site).binary("add", phi, wordConstant(step));
  phi.setOperand(phi.targets.indexOf(latch), next);
  return { phi, next, start, step };
}

/** The end of the block with the group's accesses, so that one of them can advance the pointer, or else of the latch. */
function siteFor({ members }: Group, view: LoopView): Instruction {
  const users = members.flatMap((member) => member.users);
  const [{ block }] = users;
  const isTogether = users.every((user) => user.block === block && user.op !== "phi");
  return (isTogether && block !== view.header && view.runsOnceEachTrip(block) ? block : view.latch).terminator;
}

function buildGroup(group: Group, { counter, view, values }: Planner, isTested: boolean): Counter {
  const { scale, terms, offset } = group.linear;
  const start = sumAtEntry(view, [...terms, { value: counter.start, factor: scale }], offset);
  const site = isTested ? view.latch.terminator : siteFor(group, view);
  const made = addCounter(view, start, Math.imul(scale, counter.step), site);
  for (const member of group.members) {
    const distance = (present(values.get(member)).offset - offset) | 0;
    member.replaceWith(
      distance === 0 ? made.phi : Builder.before(member).binary("add", made.phi, wordConstant(distance)),
    );
  }
  return made;
}

function retest({ compare, staysIfTrue }: ExitTest, predicate: IntegerPredicate, value: Value, bound: number): void {
  const written = staysIfTrue ? predicate : invertInteger(predicate);
  compare.replaceWith(Builder.before(compare.users[0]).compare(written, value, wordConstant(bound)));
}

function countDown(test: ExitTest, { counter, view }: Planner): void {
  const { predicate, passes, bound, offset } = test;
  const isAtBottom = test.compare.users[0].block === view.latch;
  const site = view.latch.terminator;
  if (passes === null && predicate !== "ne") {
    retest(test, predicate === "ult" ? "ugt" : "sgt", addCounter(view, bound, -1, site).phi, offset);
    return;
  }
  const stride = passes === null ? Math.abs(counter.step) : 1;
  const sign = Math.sign(counter.step);
  const distance = [
    { value: bound, factor: sign },
    { value: counter.start, factor: -sign },
  ];
  const lead = isAtBottom ? stride : 0;
  const start = passes === null ? sumAtEntry(view, distance, lead - sign * offset) : wordConstant(passes + lead);
  const made = addCounter(view, start, -stride, site);
  retest(test, "ne", isAtBottom ? made.next : made.phi, 0);
}

function apply({ groups, tested }: Plan, planner: Planner): void {
  const { test, view, values } = planner;
  const end = typeof tested === "string" ? null : planner.endOf(tested);
  const made = groups.map((group) => buildGroup(group, planner, group === tested));
  if (test !== null && tested === "countdown") countDown(test, planner);
  else if (test !== null && typeof tested !== "string") {
    const { phi, next, step } = "linear" in tested ? made[groups.indexOf(tested)] : tested;
    const isAtBottom = test.compare.users[0].block === view.latch;
    retest(test, "ne", isAtBottom ? next : phi, present(end) + (isAtBottom ? step : 0));
  }
  for (const value of [...values.keys()].reverse()) eraseIfDead(value);
}

function improve(planner: Planner, context: RefineContext): boolean {
  const [current, ...others] = planner.plans();
  if (others.length === 0) return false;
  const best = others.reduce((least, plan) => (plan.bytes < least.bytes ? plan : least));
  const gainBytes = current.bytes - best.bytes;
  const isFlipped =
    Math.abs(gainBytes) <= DOUBT_BYTES && context.isFlipped(gainBytes > 0 ? "keep-counters" : "new-counters");
  if (gainBytes > 0 === isFlipped || !context.permit(chooseCounters.name, planner.view.header.parent)) return false;
  apply(best, planner);
  return true;
}

function isLive({ phi, next }: Counter): boolean {
  return phi.placed && (phi.users.length > 1 || next.users.length > 1);
}

/** Whether `spare` costs more than a sum with `index` at each use: it is equal, or only ever an address. */
function isRedundant(spare: Counter, index: Counter): boolean {
  if (spare.step !== index.step || !isLive(spare) || !isLive(index)) return false;
  if (spare.start === index.start) return true;
  const isAddress = (user: Instruction): boolean =>
    user === spare.next || (isAddressOf(user, spare.phi) && user.accessType.kind === "integer");
  return index.start === wordConstant(0) && spare.next.users.length === 1 && spare.phi.users.every(isAddress);
}

function dropRedundant(counters: readonly Counter[], view: LoopView, context: RefineContext): boolean {
  let changed = false;
  for (const spare of counters) {
    const index = counters.find((other) => other !== spare && isRedundant(spare, other));
    if (index === undefined || !context.permit(chooseCounters.name, view.header.parent)) continue;
    const builder = Builder.before(present(view.header.firstAfterPhis));
    spare.phi.replaceWith(spare.start === index.start ? index.phi : builder.binary("add", spare.start, index.phi));
    changed = true;
  }
  return changed;
}

function run(subject: IrFunction, context: RefineContext): boolean {
  if (!subject.blocks.some(({ first }) => first?.op === "phi")) return false;
  const dominators = new Dominators(subject.blocks);
  const loops = new Loops(dominators);
  let changed = false;
  for (const loop of loops.all) {
    if (loop.latches.length > 1 || loop.latches[0].terminator.op !== "br") continue;
    const view = new LoopView(loop, loops, dominators);
    const counters = findCounters(view).slice(0, MAX_COUNTERS);
    for (const counter of counters) {
      const others = counters.filter((other) => other !== counter && isLive(other));
      if (isLive(counter) && improve(new Planner(counter, others, view, context.target), context)) changed = true;
    }
    if (dropRedundant(counters, view, context)) changed = true;
  }
  return changed;
}

export const chooseCounters: RefinePass = { name: "counters", effort: "normal", run };
