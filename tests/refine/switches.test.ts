/** Switch lowering on random sets of cases, against the interpreter, at every case and on both sides of it. */
import test from "ava";
import { Builder } from "../../src/ir/builder.js";
import { wordConstant } from "../../src/ir/constants.js";
import { voidType } from "../../src/ir/types.js";
import { verifyFunction } from "../../src/ir/verify/verify.js";
import { lowerSwitches } from "../../src/refine/lower-switches.js";
import { makeTarget } from "../../src/target/target.js";
import { Dice } from "../generator/dice.js";
import { evaluate } from "./evaluate.js";
import { emptyFunction } from "./random-function.js";

const gapSets = [
  [1],
  [1, 1, 2, 3],
  [2],
  [4, 8],
  [1, 1, 1, 1, 30],
  [1, 1, 1, 300],
  [90, 301],
  [1, 1, 2 ** 30],
  [2 ** 28],
];

/** From each value to what the function returns for it. */
function chooseCases(dice) {
  const gaps = dice.pick(gapSets);
  const targetCount = dice.pick([1, 2, 3, 20]);
  const cases = new Map();
  let value = dice.pick([0, 1, 4, 30, 250, -1, -5, 2 ** 31 - 4, dice.seed()]);
  for (let count = dice.pick([1, 2, 3, 5, 8, 12, 30, 90]); count > 0; count--, value += dice.pick(gaps))
    cases.set(value | 0, 1 + dice.below(targetCount));
  return cases;
}

function switchOver(cases, mask, isComplete) {
  const subject = emptyFunction();
  const builder = new Builder(subject.addBlock());
  const blocks = Array.from({ length: 21 }, (_, result) => {
    const block = subject.addBlock();
    if (result === 0 && isComplete) new Builder(block).emit("unreachable", voidType, []);
    else new Builder(block).emit("ret", voidType, [wordConstant(result)]);
    return block;
  });
  const tested = builder.binary("and", subject.parameters[1], wordConstant(mask));
  const targets = [0, ...cases.values()].map((result) => blocks[result]);
  builder.emit("switch", voidType, [tested, ...[...cases.keys()].map((value) => wordConstant(value))], targets);
  return subject;
}

test("a lowered switch goes where the switch did", (t) => {
  const dice = new Dice(Number(process.env.SEED ?? 1));
  const targets = ["cortex-m0", "cortex-m4"].map((cpu) => makeTarget({ cpu }));
  for (let run = 0; run < Number(process.env.RUNS ?? 1000); run++) {
    const [cases, mask, isComplete] = [chooseCases(dice), dice.pick([-1, -1, -1, 7, 31, 255, 60, -4]), dice.oneIn(4)];
    const subject = switchOver(cases, mask, isComplete);
    const attributes = new Map(dice.pick([[], [], [["hot", ""]], [["no-jump-tables", "true"]]]));
    subject.prototype = { ...subject.prototype, attributes };
    lowerSwitches(subject, { target: targets[run % 2], isEnabled: () => true, permit: () => true });
    verifyFunction(subject);
    const probes = [0, -1, 2 ** 31, ...cases.keys()].flatMap((value) =>
      [0, 1, -1, 32, 256].map((step) => value + step),
    );
    const wanted = (probe) => cases.get(probe & mask) ?? 0;
    const isWrong = (probe) =>
      (wanted(probe) !== 0 || !isComplete) && evaluate(subject, [0, probe, 0, 0]).result[0] !== wanted(probe);
    t.deepEqual(probes.filter(isWrong), [], `run ${run}`);
  }
});
