/** Calls: direct, indirect, variadic, recursive and in tail position. */
import type { Body, Routine } from "./body.js";
import { convert, expression, observe, operand, someVariable } from "./expressions.js";
import { condition } from "./integers.js";
import { pointer } from "./memory.js";
import { isFloat, isInteger } from "./types.js";

const MAX_CALL_COST = 6000;

export function prototypeOf({ parameters, extras }: Routine, name = (_position: number) => ""): string {
  const named = parameters.map(({ type, attributes }, position) => `${type} ${attributes}${name(position)}`);
  return [...named, ...(extras ? ["..."] : [])].join(", ");
}

/** Returns the result, if there is one. */
export function emitCall(
  body: Body,
  callee: Routine,
  argument: (type: string, position: number) => string,
  { target = `@${callee.name}`, marker = "" } = {},
): string {
  const { parameters, extras, result, convention } = callee;
  const all = [...parameters, ...(extras ?? []).map((type) => ({ type, attributes: "" }))];
  const list = all.map(({ type, attributes }, position) => `${type} ${attributes}${argument(type, position)}`);
  const shape = extras ? ` (${parameters.map(({ type }) => type).join(", ")}, ...)` : "";
  const text = `${marker}call ${convention}${result.attributes}${result.type}${shape} ${target}(${list.join(", ")})`;
  body.cost += body.trips * callee.cost;
  if (result.type !== "void") return body.value(text);
  body.emit(text);
}

const signatureOf = (routine: Routine): string =>
  JSON.stringify([routine.convention, routine.result, routine.parameters, routine.extras]);

const affordable = (body: Body): Routine[] =>
  body.around.callees.filter(({ cost }) => cost * body.trips < MAX_CALL_COST);

function call(body: Body, callee: Routine, depth: number, marker = ""): string {
  const { dice } = body;
  const argument = (type: string) =>
    type === "ptr" && dice.oneIn(2) ? pointer(body, true) : operand(body, type, depth);
  let target = `@${callee.name}`;
  if (callee.mayEscape && dice.oneIn(2)) {
    const alike = affordable(body).filter((other) => other.mayEscape && signatureOf(other) === signatureOf(callee));
    const other = `@${dice.pick(alike).name}`;
    const slot = body.hidden("ptr", body.select(condition(body, 0), "ptr", target, other));
    target = body.value(`load ${dice.pick(["", "volatile "])}ptr, ptr ${slot.address}`);
  }
  return emitCall(body, callee, argument, { target, marker });
}

/** Null if no function gives such a value. */
export function callOf(body: Body, type: string, depth: number): string | null {
  const isScalar = isInteger(type) || isFloat(type);
  const fits = ({ result }: Routine) => result.type === type || (isScalar && result.type !== "void");
  const callee = body.dice.pick(affordable(body).filter(fits));
  return callee ? convert(body, call(body, callee, Math.min(depth, 1)), callee.result.type, type) : null;
}

/** Lets a value matter. */
export function keep(body: Body, value: string, type: string): void {
  if (type === "void") return;
  const variable = someVariable(body, type);
  if (variable) body.store(variable, value);
  else observe(body, value, type);
}

export function callStatement(body: Body): void {
  const callee = body.dice.pick(affordable(body));
  if (callee) keep(body, call(body, callee, 1), callee.result.type);
}

/** Tests the result of one function several times, as error handling does. */
export function checkedCalls(body: Body, onFailure: () => void): void {
  const { dice } = body;
  const callee = dice.pick(affordable(body).filter(({ result }) => isInteger(result.type)));
  for (let count = callee ? dice.between(1, 4) : 0; count > 0; count--) {
    const [failed, next] = [body.label(), body.label()];
    const result = call(body, callee, 0);
    const test = body.binary(`icmp ${dice.pick(["eq", "ne", "slt"])}`, callee.result.type, result, 0);
    body.branch(test, failed, next, failed);
    if (dice.oneIn(2)) keep(body, result, callee.result.type);
    onFailure();
    body.jump(next);
  }
}

/** Calls `callee`, which has this function's signature, unless the depth in the first parameter is used up. */
export function recurse(body: Body, callee: Routine): void {
  const { dice } = body;
  const [deeper, done] = [body.label(), body.label()];
  const left = body.binary("and", "i32", "%p0", 3);
  body.branch(body.binary("icmp ne", "i32", left, 0), deeper, done, deeper);
  // The parameters in another order make cycles of moves.
  const argument = (type: string, position: number) =>
    position === 0 ? body.binary("sub", "i32", left, 1) : expression(body, type, dice.below(2));
  const result = emitCall(body, { ...callee, cost: 0 }, argument);
  if (dice.oneIn(2)) emitReturn(body, result);
  else {
    keep(body, result, callee.result.type);
    body.emit(`br label %${done}`);
  }
  body.start(done);
}

function emitReturn(body: Body, value: string): void {
  const { type } = body.self.result;
  body.emit(type === "void" ? "ret void" : `ret ${type} ${value}`);
}

/** Ends the block. */
export function returnStatement(body: Body): void {
  const { dice, self } = body;
  const { type } = self.result;
  const twin = dice.pick(affordable(body).filter((other) => signatureOf(other) === signatureOf(self)));
  if (twin && !self.extras && self.parameters.every((parameter) => parameter.type !== "ptr")) {
    emitReturn(body, call(body, twin, 0, dice.pick(["tail ", "musttail "])));
    return;
  }
  const callee = dice.pick(affordable(body).filter(({ result }) => result.type === type));
  if (callee && dice.oneIn(2)) {
    // `tail` promises that the callee touches nothing in this frame.
    const marker = callee.parameters.some((parameter) => parameter.type === "ptr") ? "" : "tail ";
    emitReturn(body, call(body, callee, 1, marker));
  } else emitReturn(body, type === "void" ? "" : operand(body, type, 2));
}
