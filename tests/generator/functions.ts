/** Whole functions: signatures, linkage and bodies. */
import { Body, type Parameter, type Routine, type Surroundings } from "./body.js";
import { prototypeOf, recurse, returnStatement } from "./calls.js";
import type { Dice } from "./dice.js";
import { digest, expression, observe } from "./expressions.js";
import { localRegion } from "./memory.js";
import { statements } from "./statements.js";
import { bitsOf, isInteger, POINTEE_BYTES } from "./types.js";

function parameterOf(dice: Dice, type: string): Parameter {
  if (type === "ptr") return { type, attributes: dice.oneIn(6) ? `byval([${POINTEE_BYTES} x i8]) align 8 ` : "" };
  return { type, attributes: isInteger(type) && bitsOf(type) < 32 ? dice.pick(["", "zeroext ", "signext "]) : "" };
}

export function chooseSignature(dice: Dice, palette: readonly string[], isInternal: boolean): Omit<Routine, "name"> {
  const isRecursive = dice.oneIn(7);
  const isVariadic = !isRecursive && dice.oneIn(12);
  const count = dice.pick([0, 1, 1, 2, 2, 3, 3, 4, 5, 6, dice.between(7, 20)]);
  const types = [
    ...(isRecursive || isVariadic ? ["i32"] : []),
    ...Array.from({ length: count }, () => dice.pick(palette)),
  ];
  const promoted = ["i32", ...palette.filter((type) => type === "i64" || type === "double")];
  return {
    convention: isInternal && !isVariadic && dice.oneIn(3) ? "fastcc " : "",
    result: parameterOf(dice, dice.pick(["void", "i32", "i1", ...palette.filter((type) => type !== "ptr")])),
    parameters: types.map((type) => parameterOf(dice, type)),
    extras: isVariadic ? Array.from({ length: dice.between(1, 6) }, () => dice.pick(promoted)) : null,
    isRecursive,
    mayEscape: dice.oneIn(4),
    cost: 0,
  };
}

function declareVariables(body: Body, count: number): void {
  const { dice, self, around } = body;
  const declare = (type: string, value: string) => {
    const variable = body.hidden(type, value);
    body.variables.push(variable);
    if (type === "ptr")
      body.regions = [...body.regions, { address: () => body.load(variable), bytes: POINTEE_BYTES, alignBytes: 8 }];
  };
  for (const [position, { type }] of self.parameters.entries()) declare(type, `%p${position}`);
  if (self.extras) {
    const list = body.alloca("ptr");
    body.emit(`call void @llvm.va_start.p0(ptr ${list})`);
    for (const type of self.extras) declare(type, body.value(`va_arg ptr ${list}, ${type}`));
    body.emit(`call void @llvm.va_end.p0(ptr ${list})`);
  }
  for (let made = 0; made < count; made++) {
    dice.part(() => {
      const type = dice.pick(around.palette);
      declare(type, expression(body, type, 1));
    });
  }
}

/** Observing variables at the end keeps them all alive until then. */
function observeVariables(body: Body): void {
  const { dice } = body;
  const isLeaf = dice.oneIn(2);
  const sum = { address: "@sum", type: "i32" };
  for (const variable of body.variables) {
    dice.part(() => {
      if (dice.oneIn(4)) return;
      const value = body.load(variable);
      if (!isLeaf) observe(body, value, variable.type);
      else
        body.store(
          sum,
          body.binary("add", "i32", body.binary("mul", "i32", body.load(sum), 3), digest(body, value, variable.type)),
        );
    });
  }
}

/** `partner` has the same signature, and is what a recursive function calls. */
export function writeBody(around: Surroundings, self: Routine, partner: Routine): Body {
  const { dice } = around;
  const body = new Body(around, self);
  const [variableCount, statementCount, depth] = dice.weighted([
    [10, [dice.below(2), dice.below(3), 1]],
    [20, [dice.between(1, 4), dice.between(2, 5), 2]],
    [6, [dice.between(6, 14), dice.between(3, 7), 2]],
    [2, [dice.between(20, 45), dice.between(6, 12), 1]],
    [1, [dice.between(3, 12), dice.between(8, 14), 3]],
  ]);
  declareVariables(body, variableCount);
  if (dice.oneIn(5)) {
    dice.part(() => {
      body.regions = [...body.regions, localRegion(body)];
    });
  }
  statements(body, depth, statementCount);
  if (self.isRecursive) dice.part(() => recurse(body, partner));
  if (statementCount > 1) observeVariables(body);
  dice.part(
    () => returnStatement(body),
    () => body.emit(self.result.type === "void" ? "ret void" : `ret ${self.result.type} zeroinitializer`),
  );
  return body;
}

export function headOf(routine: Routine, withNames: boolean): string {
  const { convention, result, name } = routine;
  const parameters = prototypeOf(routine, (position) => (withNames ? `%p${position}` : ""));
  return `${convention}${result.attributes}${result.type} @${name}(${parameters})`;
}

export function chooseAttributes(dice: Dice, { hasLabelAddresses, around }: Body): string {
  const special = dice.weighted([
    [24, "minsize optsize"],
    [24, "minsize optsize noinline"],
    [2, "noinline"],
    [1, "hot"],
    [1, 'minsize optsize "no-jump-tables"="true"'],
    [1, "noinline optnone"],
    [1, 'minsize optsize "frame-pointer"="all"'],
    [1, 'minsize optsize noinline section ".text.apart"'],
  ]);
  return `${dice.oneIn(2) && !hasLabelAddresses ? "unnamed_addr " : ""}nounwind ${around.features} ${special}`;
}
