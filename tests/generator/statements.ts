/** Statements. Each starts and ends inside an open block, and passes nothing on but through variables and memory. */
import type { Body } from "./body.js";
import { callStatement, checkedCalls, returnStatement } from "./calls.js";
import { countedLoop, jumpGraph, switchStatement } from "./control.js";
import { expression, observe, operand, someVariable } from "./expressions.js";
import { idiom } from "./idioms.js";
import { condition } from "./integers.js";
import { blockOperation, localRegion, storeToRegion } from "./memory.js";
import { isFloat, isInteger } from "./types.js";

const scalarType = (body: Body): string =>
  body.dice.pick(body.around.palette.filter((type) => isInteger(type) || isFloat(type)));

/** Mostly keeps the old value in play, or everything would soon be 0. */
function assignment(body: Body): void {
  const { dice } = body;
  const type = dice.pick(body.around.palette);
  const variable = someVariable(body, type);
  if (!variable) return;
  let value = dice.oneIn(8) ? operand(body, type, 0) : expression(body, type, dice.between(1, 3));
  if (isInteger(type) && dice.oneIn(2))
    value = body.binary(dice.pick(["add", "xor", "sub"]), type, body.load(variable), value);
  // A global must not point into a frame.
  if (type !== "ptr" || body.variables.includes(variable)) body.store(variable, value);
}

function rotation(body: Body): void {
  const type = body.dice.pick(body.around.palette);
  const ring = body.variables.filter((variable) => variable.type === type && !body.dice.oneIn(3)).slice(0, 5);
  const values = ring.map((variable) => body.load(variable));
  for (const [at, variable] of ring.entries()) body.store(variable, values.at(at - 1));
}

function conditional(body: Body, depth: number): void {
  const { dice } = body;
  const [yes, no, done] = [body.label(), body.label(), body.label()];
  while (dice.oneIn(4)) {
    const next = body.label();
    body.branch(condition(body, 1), next, dice.pick([yes, no]), next);
  }
  body.branch(condition(body, 2), yes, no, yes);
  const areAlike = dice.oneIn(3);
  const twin = areAlike ? dice.twins() : (make: () => void) => make();
  const arm = () => {
    if (areAlike && dice.oneIn(3)) statements(body, 0, 1);
    twin(() => statements(body, depth, dice.between(1, 3)));
  };
  arm();
  body.jump(done, no);
  if (areAlike || dice.oneIn(2)) arm();
  body.jump(done);
}

/** `break`, `continue`, `return`, or a call that never returns and is never reached. */
function departure(body: Body): void {
  const { dice } = body;
  const [leave, stay] = [body.label(), body.label()];
  const isFatal = dice.oneIn(6);
  const never = () => body.binary("icmp ne", "i32", body.value("load i32, ptr @zero"), 0);
  const seldom = () => body.binary("and", "i1", condition(body, 1), condition(body, 0));
  body.branch(isFatal ? never() : body.exits.length > 0 ? condition(body, 1) : seldom(), leave, stay, leave);
  if (isFatal) {
    body.emit(`call void @${dice.pick(["exit", "die"])}(i32 ${operand(body, "i32", 1)})`);
    body.emit("unreachable");
  } else if (body.exits.length > 0 && !dice.oneIn(4)) body.emit(`br label %${dice.pick(body.exits)}`);
  else returnStatement(body);
  body.start(stay);
}

/** An array with a lifetime of its own, or one allocated at run time. */
function scope(body: Body, depth: number): void {
  const saved = body.dice.oneIn(4) ? body.value("call ptr @llvm.stacksave.p0()") : null;
  const mark = (name: string, address: string) => body.emit(`call void @llvm.lifetime.${name}.p0(ptr ${address})`);
  const region = localRegion(body, (what) => {
    const count = () => body.binary("add", "i32", body.binary("and", "i32", expression(body, "i32", 0), 1), 1);
    if (saved) return body.value(`alloca ${what.replace(",", `, i32 ${count()},`)}`);
    const address = body.alloca(what);
    mark("start", address);
    return address;
  });
  body.within({ regions: [...body.regions, { ...region, isScoped: true }], exits: [] }, () =>
    statements(body, depth, body.dice.between(1, 3)),
  );
  if (body.dice.oneIn(2)) body.emit(`call void @note_bytes(ptr ${region.address()}, i32 ${region.bytes})`);
  if (saved) body.emit(`call void @llvm.stackrestore.p0(ptr ${saved})`);
  else mark("end", region.address());
}

/** What an unrolled loop looks like. */
function run(body: Body): void {
  const { dice } = body;
  const twin = dice.twins();
  const count = dice.between(3, 9);
  for (let step = 0; step < count; step++)
    body.within({ step }, () => twin(() => statements(body, 0, dice.between(1, 2))));
}

/** Padding pushes pools and branches out of reach without the cost of compiling that much. */
function assembly(body: Body): void {
  const { dice } = body;
  const variable = someVariable(body, "i32");
  if (variable && dice.oneIn(2)) {
    const operands = `i32 ${body.load(variable)}, i32 ${expression(body, "i32", 1)}`;
    const clobbered = dice.pick(["r0", "r3", "r4", "r8", "r12", "lr"]);
    body.store(
      variable,
      body.value(`call i32 asm "subs $0, $1, $2; mov ${clobbered}, $0", "=l,l,l,~{cc},~{${clobbered}}"(${operands})`),
    );
  } else body.emit(`call void asm sideeffect "b 1f\\0A.space ${2 * dice.between(20, 400)}\\0A1:", ""()`);
}

function statement(body: Body, depth: number): void {
  const { dice } = body;
  const nested = depth > 0 ? 1 : 0;
  const looping = body.trips <= 16 ? nested : 0;
  const observation = (type = dice.pick(body.around.palette)) => observe(body, expression(body, type, 2), type);
  dice.weighted([
    [30, () => assignment(body)],
    [14, () => storeToRegion(body, scalarType(body), 2)],
    [4, observation],
    [6, () => callStatement(body)],
    [2, () => rotation(body)],
    [depth > 0 ? 14 : 2, () => idiom(body)],
    [4 * nested, () => checkedCalls(body, () => statements(body, 0, dice.below(2)))],
    [2, () => blockOperation(body)],
    [3, () => departure(body)],
    [1, () => assembly(body)],
    [16 * nested, () => conditional(body, depth - 1)],
    [4 * nested, () => switchStatement(body, depth - 1)],
    [2 * nested, () => scope(body, depth - 1)],
    [3 * nested, () => run(body)],
    [6 * nested, () => dice.pick(body.around.motifs)(() => statements(body, 0, dice.between(2, 4)))],
    [9 * looping, () => countedLoop(body, depth - 1)],
    [3 * looping, () => jumpGraph(body, depth - 1)],
  ])();
}

export function statements(body: Body, depth: number, count: number): void {
  for (let made = 0; made < count; made++) body.dice.part(() => statement(body, depth));
}
