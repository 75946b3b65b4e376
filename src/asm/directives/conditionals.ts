/** `.if` and its kin. A branch that is not taken is passed over at once, so the reader never has a skipping mode. */
import { Label } from "../../layout/program.js";
import { InputError } from "../../support/errors.js";
import type { Assembler } from "../assembler.js";
import { unquoted } from "../text.js";
import { type Directive, type Directives, readArguments } from "./arguments.js";

type Test = (assembler: Assembler, name: string) => boolean;

function conditionValue(assembler: Assembler, name: string): bigint {
  const { symbols } = assembler;
  const value = assembler.read("Assigned");
  // Macros compare registers, which are undefined symbols here, by name.
  if (typeof value === "object" && "operator" in value && (value.operator === "==" || value.operator === "!=")) {
    const sides = [value.left, value.right];
    const registers = sides.map((side) => (side instanceof Label ? symbols.registerNamed(side.name) : -1));
    if (!registers.includes(-1)) return BigInt((registers[0] === registers[1]) === (value.operator === "=="));
  }
  return symbols.requireConstant(value, `the condition of \`${name}\``);
}

function numeric(holds: (value: bigint) => boolean): Test {
  return (assembler, name) => holds(conditionValue(assembler, name));
}

function opposite(test: Test): Test {
  return (assembler, name) => !test(assembler, name);
}

const isNonzero = numeric((value) => value !== 0n);
const isBlank: Test = (assembler) => assembler.read("RawRest") === "";
const isDefined: Test = (assembler, name) =>
  assembler.symbols.isDefined(assembler.program.symbols.get(readArguments(assembler, name, 1).name(0)));
const areSameText: Test = (assembler) => {
  const [first, second] = assembler.read("ComparedTexts").map((text) => text.trim().replace(/^'(.*)'$/, "$1"));
  return first === second;
};
const areSameString: Test = (assembler) => {
  const [first, second] = assembler.read("ComparedTexts").map((text) => unquoted(text.trim()));
  return first === second;
};

const tests: Readonly<Record<string, Test>> = {
  ".if": isNonzero,
  ".ifne": isNonzero,
  ".ifeq": opposite(isNonzero),
  ".ifge": numeric((value) => value >= 0n),
  ".ifgt": numeric((value) => value > 0n),
  ".ifle": numeric((value) => value <= 0n),
  ".iflt": numeric((value) => value < 0n),
  ".ifdef": isDefined,
  ".ifndef": opposite(isDefined),
  ".ifnotdef": opposite(isDefined),
  ".ifb": isBlank,
  ".ifnb": opposite(isBlank),
  ".ifc": areSameText,
  ".ifnc": opposite(areSameText),
  ".ifeqs": areSameString,
  ".ifnes": opposite(areSameString),
};

const opensConditional = (name: string): boolean => Object.hasOwn(tests, name);

/** A condition that is in error counts as false, so that its `.endif` still matches. */
function holds(assembler: Assembler, test: Test, name: string): boolean {
  let isTrue = false;
  assembler.attempt(() => {
    isTrue = test(assembler, name);
  });
  assembler.source.finishStatement();
  return isTrue;
}

const openConditional: Directive = (assembler, opener) => {
  const { source, place } = assembler;
  const openerStart = source.statementStart;
  let hasElse = false;
  for (let isTaken = holds(assembler, tests[opener], opener); !isTaken; ) {
    source.statementStart = openerStart;
    const { name, start } = source.skipBlock(opener, opensConditional, [".endif", ".else", ".elseif"]);
    source.statementStart = start;
    if (name === ".endif") return;
    hasElse = name === ".else";
    isTaken = hasElse || holds(assembler, isNonzero, name);
  }
  source.conditionals.push({ hasElse, place });
};

/** Reached only from a branch that was taken. */
const leaveBranch: Directive = ({ source }, name) => {
  const conditional = source.conditionals.at(-1);
  if (!conditional) throw new InputError(`\`${name}\` has no \`.if\``);
  if (name !== ".endif" && conditional.hasElse) throw new InputError(`\`${name}\` comes after \`.else\``);
  source.conditionals.pop();
  if (name !== ".endif") source.skipBlock(name, opensConditional, [".endif"]);
};

export const conditionalDirectives: Directives = {
  [Object.keys(tests).join(" ")]: openConditional,
  ".else .elseif .endif": leaveBranch,
};
