/**
 * Each word rule, with boundary values for its constants and its inputs, against the interpreter. A new rule needs a
 * pattern here; `npm run coverage` shows one that none reaches.
 */
import test from "ava";
import { Builder } from "../../src/ir/builder.js";
import { cloneFunction } from "../../src/ir/clone.js";
import {
  addressConstant,
  falseConstant,
  trueConstant,
  undefinedConstant,
  wordConstant,
} from "../../src/ir/constants.js";
import { insertPhi } from "../../src/ir/edit.js";
import { Flag } from "../../src/ir/instruction.js";
import { GlobalVariable } from "../../src/ir/module.js";
import { printFunction } from "../../src/ir/print/print.js";
import { arrayType, i1, i8, i32, integerType, structType, voidType } from "../../src/ir/types.js";
import { verifyFunction } from "../../src/ir/verify/verify.js";
import { dropUndemandedBits } from "../../src/refine/demanded-bits.js";
import { shapeForThumb } from "../../src/refine/shape.js";
import { simplifyWords } from "../../src/refine/simplify.js";
import { makeTarget } from "../../src/target/target.js";
import { Dice } from "../generator/dice.js";
import { integerValue } from "../generator/types.js";
import { evaluate } from "./evaluate.js";
import { callObserver, emptyFunction, predicates } from "./random-function.js";

/**
 * Lower-case letters are inputs: a, b and c words, p an address and g a global's. Capitals are filled in afresh for
 * each instance: K and L any constant, B a bit, F a run of bits, N and M shift amounts, R is 32 - N, O an offset, P a
 * predicate and E eq or ne. `x|y` is either. Equal parts are one value.
 */
// biome-ignore format: a table
const patterns = {
  sums: [
    "(add|sub (add a K) L)", "(add (sub K a) L)", "(add (sub a (add b K)) L)", "(add (add|sub (add a K) b) L)",
    "(add (add b (add a K)) L)", "(add (xor a -1) 1|K)", "(add b (sub a|0 b|c))", "(add (sub a b) b)", "(add a a)",
    "(add (add a K) (add b L))", "(add g (add a O))", "(sub -1|K (add a L))", "(sub a (sub 0|a b))",
    "(sub (add a b) a|b)", "(sub a (add a b))", "(sub (add a b) (add a c))", "(sub 0 (sub a b))",
    "(sub 0 (zext (P a b)))", "(sub 0 (lshr a 31|N))", "(load32 (add p (shl (add a 1|3|-1) 2)))",
    "(load8 (add (add a 1|K) b))", "(mul a B|-1)", "(mul (mul a K) L)", "(udiv|sdiv a|(lshr a 1) B)",
    "(sdiv (and a K) (or (and b L) 1))",
  ],
  logic: [
    "(and|or|xor (and|or|xor a K) L)", "(and|or (and|or a K) (and|or b L))", "(and (sext (P a b)) 1)",
    "(and (ashr a 8|24) 0xffffff|255)", "(or (shl a N) (lshr a R|M))", "(or (lshr a N) (shl a|b R))",
    "(disjoint (mul (lshr a 8) 24) (and b 7)|1|5)", "(disjoint (and a F) (and b (xor F -1)))", "(disjoint (or (shl a 3) (and (mul a (add a 1)) 1)) 1)",
    "(xor (xor a b) a|b)", "(xor (zext|sext (P a b)) 1|-1)", "(shl|lshr|ashr (shl|lshr|ashr a N) M|N|31)",
    "(lshr|ashr (shl (lshr|ashr a 24) N) M|N)", "(shl (lshr|ashr (and a F) N) M|N)", "(ashr (sext (P a b)) N)",
    "(ashr (and a K) (and b 31))", "(and|or|xor (shl|lshr a N) K)", "(and|or|xor (or (shl a 4) 5) 1|3|-2|-5|K)",
    "(and (add|or|xor|mul a K) F)", "(lshr (bswap|clz (and a K)) N)", "(and (rotr (or a K) N) F)",
  ],
  loads: [
    "(and (load16|load32|signed16 (add p O)) 255|0xffff)", "(and (lshr (load32|signed16 p|(add p O)|g) 8|16|24) 255|0xffff)",
    "(lshr (load16|load32|signed16 p|(add p O)) 8|16|24)", "(ashr (shl (load8|load16 p) 24) 24)",
    "(ashr (shl (load16|signed8 p) 16) 16)", "(E (signed8|signed16 p) -1|-128|127|K)", "(and (signed8 p) F)",
  ],
  compares: [
    "(P K a)", "(P a K)", "(P (and|or|lshr|ashr a N|K) L)", "(E (and|or a K) (and|or b L))", "(E (and a B) B)",
    "(E (sub|xor a b) 0)", "(E (add|xor a K) L)", "(E (sub 0 a) K)", "(E (ashr (shl a 24) 24) -1|-128|-100|K)",
    "(E (ashr (shl a 16) 16) -1|-32768|K)", "(P (zext|sext (P a b)) 0|1|-1)", "(P (select (P a b) K L) K|L|0)",
    "(P (and (add (and a 255) -48|-200|K) 255) 9|100|200|255)", "(P (and (add (and a 0xffff) K) 0xffff) (and L 0xffff))",
    "(P (ashr a N) 0|-1)", "(E (and a b) a|b)", "(E (add a b) a|(add a c))", "(E (and a F) (and K F))",
    "(E (and a (shl -1 N)) (shl 1|5|100 N))", "(E (and a (shl|lshr -1 N)) 0)",
    "(E (or b|(and b (shl -1 M)) (and a (shl|lshr -1 N))) 0)",
  ],
  conditions: [
    "(not (P a b))", "(not (not (and (P a b) (P a c))))", "(not (cmpwide a b c K))", "(branch|select (not (or (P a b) (P a c))) a b)",
    "(select (E a b) a|b b|a)", "(select (P a b) (select (P a b) a c) (select (P a b) c b))",
    "(select (P a b) true|false|(P a c) true|false|(P b c))", "(select (P a b) 0|1|-1 0|1|-1)",
    "(and (select (P a b) c undef) (sext (P a b)))", "(zext|sext (slt a 0))", "(zext|sext (E (and a 1|B)|(lshr a 31) 0))",
    "(select (P a b|0|-1|K) L (add|sub L B|K))", "(select (E (and a B)|(lshr a 31) 0) 0|K 0|B|L)",
    "(add|sub|or|xor c (select (P a b) 0|a b|0))", "(add|sub|or|xor (select (P a b) 0|a b|0) c)",
  ],
  pairs: [
    "(low|high (addwide|subwide a|K|(lshr a 1)|(or a K) b c|0|L|(lshr c 1) 0|a))", "(high (addwide|subwide K a L b))",
    "(low|high (umulwide|smulwide a|(lshr|ashr a N) B|(lshr|ashr b M)))", "(cmpwide a|0|-1|K b|L c|0|-1|K a|b|L)",
    "(cmpwide a (or b 256) c (and a 255))", "(addoverflows|suboverflows (ashr a 0|1) 0|(ashr b 0|1))",
  ],
};

const INSTANCES = Number(process.env.RUNS ?? 40);
const INPUTS = 20;
const global = new GlobalVariable("g", arrayType(i8, 8192));

/** A term is a word or a list of terms. Picks among alternatives. */
function parse(pattern, dice) {
  const tokens = pattern.match(/[()|]|[^\s()|]+/g);
  const single = () => {
    const token = tokens.shift();
    if (token !== "(") return token;
    const list = [];
    while (tokens[0] !== ")") list.push(choice());
    tokens.shift();
    return list;
  };
  const choice = () => {
    const options = [single()];
    while (tokens[0] === "|" && tokens.shift()) options.push(single());
    return dice.pick(options);
  };
  return choice();
}

function chooseHoles(dice) {
  const word = () => Number(integerValue(dice, 32));
  const amount = () => dice.pick([1, 7, 8, 16, 24, 31, dice.between(1, 31)]);
  const N = amount();
  const [B, F] = [1 << dice.pick([0, amount()]), (-1 >>> amount()) << dice.pick([0, amount()])];
  const O = dice.pick([4, 28, 60, 124, 128, 4092]);
  return {
    K: word(),
    L: word(),
    B,
    F,
    N,
    M: amount(),
    R: 32 - N,
    O,
    P: dice.pick(predicates),
    E: dice.pick(["eq", "ne"]),
  };
}

function branchTo(builder, condition, values) {
  const [yes, no, join] = values.concat(null).map(() => builder.block.parent.addBlock());
  builder.branch(condition, yes, no);
  for (const arm of [yes, no]) new Builder(arm).jump(join);
  builder.block = join;
  return insertPhi(join, values, [yes, no]);
}

function emit(builder, op, operands, holes) {
  const [first, second] = operands;
  const flagged = (instruction, flags) => Object.assign(instruction, { flags });
  const [, extension, bits] = /^(load|signed)(\d+)/.exec(op) ?? [];
  if (bits)
    return flagged(builder.load(i32, first, bits / 8, integerType(+bits)), extension === "signed" ? Flag.signed : 0);
  if (predicates.includes(op)) return builder.compare(op, first, second);
  if (op === "not") return builder.binary("xor", first, trueConstant);
  if (op === "disjoint") return flagged(builder.binary("or", first, second), Flag.disjoint);
  if (op === "select") return builder.select(...operands);
  if (op === "branch") return branchTo(builder, first, operands.slice(1));
  if (op === "low" || op === "high") return builder.extract(first, op === "low" ? 0 : 1, i32);
  const predicate = op === "cmpwide" ? holes.P.replace("eq", "ult").replace("ne", "sge") : null;
  const type = /cmp|overflows/.test(op)
    ? i1
    : /wide/.test(op)
      ? structType([i32, i32])
      : /ext/.test(op)
        ? i32
        : first.type;
  return Object.assign(builder.emit(op, type, operands), { predicate });
}

/** Now and then a part has a second use, which many rules must notice. */
function instantiate(term, holes, dice) {
  const subject = emptyFunction();
  const builder = new Builder(subject.addBlock());
  const [p, a, b, c] = subject.parameters;
  const names = {
    p,
    a,
    b,
    c,
    g: addressConstant(global, 0, i32),
    true: trueConstant,
    false: falseConstant,
    undef: undefinedConstant(i32),
  };
  const made = new Map();
  const build = (part) => {
    if (typeof part === "string") return names[part] ?? wordConstant(holes[part] ?? Number(part));
    const key = JSON.stringify(part);
    if (!made.has(key)) made.set(key, emit(builder, holes[part[0]] ?? part[0], part.slice(1).map(build), holes));
    return made.get(key);
  };
  const asWord = (value) => (value.type === i1 ? builder.emit("zext", i32, [value]) : value);
  const result = asWord(build(term));
  const shared = dice.pick([...made.values()]);
  if (dice.oneIn(4) && shared.type.kind === "integer" && !shared.operands.includes(names.undef))
    callObserver(builder, asWord(shared));
  builder.emit("ret", voidType, [result]);
  return subject;
}

function chooseInputs({ K, L, B, F, N }, dice) {
  const near = () =>
    dice.pick([0, K, L, -K, L - K, K ^ L, B, F, 5 << N, 1 << 31, Number(integerValue(dice, 32))]) +
    dice.pick([0, 0, 1, -1]);
  const a = dice.oneIn(5) ? dice.seed() : near();
  return [4 * dice.below(1 << 20), a, dice.oneIn(4) ? a : near(), near()];
}

const targets = ["cortex-m0", "cortex-m4"].map((cpu) => makeTarget({ cpu }));

for (const [kind, list] of Object.entries(patterns)) {
  test(`the rules for ${kind} keep every result`, (t) => {
    const dice = new Dice(Number(process.env.SEED ?? 1));
    for (const pattern of list) {
      let changedCount = 0;
      for (let instance = 0; instance < INSTANCES * (1 + (pattern.split("|").length >> 2)); instance++) {
        const holes = chooseHoles(dice);
        const original = instantiate(parse(pattern, dice), holes, dice);
        const refined = cloneFunction(original);
        for (const pass of [simplifyWords, dropUndemandedBits, simplifyWords, shapeForThumb])
          pass(refined, { target: targets[instance % 2] });
        verifyFunction(refined);
        const texts = [original, refined].map((each) => printFunction(each));
        if (texts[0] === texts[1]) continue;
        changedCount++;
        for (let count = 0; count < INPUTS; count++) {
          const inputs = chooseInputs(holes, dice);
          const [wanted, got] = [original, refined].map((each) => JSON.stringify(evaluate(each, inputs)));
          if (wanted !== got) t.fail(`${inputs} tells these apart:\n${texts.join("\n")}`);
        }
      }
      t.true(changedCount > 0, `no rule touches ${pattern}`);
    }
  });
}
