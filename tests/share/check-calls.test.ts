/** The checker of conventions across calls rejects wrong claims. */
import test from "ava";
import { Line } from "../../src/finish/listing.js";
import { IrFunction, plainPrototype } from "../../src/ir/module.js";
import { functionType, voidType } from "../../src/ir/types.js";
import { standardConvention } from "../../src/machine/convention.js";
import { Boundary, MachineInstruction } from "../../src/machine/instruction.js";
import { opcodeNamed } from "../../src/machine/opcode.js";
import { checkCalls } from "../../src/share/check-calls.js";

const [LR, PC] = [1 << 14, 1 << 15];
const make = (name, ...operands) => new MachineInstruction(opcodeNamed(name), operands);
const conventionOf = (parameters, changes = {}) => ({
  ...standardConvention({ parameters: [], results: [], stackBytes: 0, pushedRegisters: 0 }),
  parameters,
  isOpen: true,
  ...changes,
});

function check(calleeCode, actual, assumed, isPublic = false) {
  const describe = (name, code, convention, isPublic) => ({
    owner: new IrFunction(name, plainPrototype(functionType(voidType, []))),
    lines: code.map((instruction) => new Line(instruction, -1, -1, 2)),
    convention,
    isPublic,
  });
  const callee = describe("callee", calleeCode, actual, isPublic);
  const call = Object.assign(make("call", ...assumed.parameters), { useCount: assumed.parameters.length });
  call.boundary = new Boundary(assumed.parameters).follow(assumed).changed({ callee: callee.owner });
  checkCalls([callee, describe("caller", [call, make("unreachable")], conventionOf([]), true)]);
}

const writing = (register) => [make("mov.i", register, 1), make("return", 0, LR)];
const sparingR1 = conventionOf([0], { clobbers: LR | 0b1101 });

test("a register that is saved and restored counts as preserved", (t) => {
  const code = [make("push", LR | 2), make("mov.i", 1, 1), make("return", PC | 2, 0)];
  t.notThrows(() => check(code, conventionOf([0]), sparingR1));
});

test("a register that is restored from the wrong word does not", (t) => {
  const code = [make("push", LR | 0b101), make("return", PC | 0b110, 0)];
  t.throws(() => check(code, conventionOf([0]), sparingR1), { message: /relies on r1/ });
});

test("a caller may not rely on a register that the callee writes", (t) => {
  t.throws(() => check(writing(1), conventionOf([0]), sparingR1), { message: /relies on r1/ });
});

test("both sides must agree on where the arguments are, and on the flags", (t) => {
  t.throws(() => check(writing(0), conventionOf([4]), conventionOf([0])), { message: /other places/ });
  t.throws(() => check(writing(0), conventionOf([0]), conventionOf([0], { testsResult: true })), { message: /flags/ });
});

test("an entry that strangers reach may change only what AAPCS allows", (t) => {
  const loose = conventionOf([0], { clobbers: LR | 0x1f });
  t.notThrows(() => check(writing(4), loose, loose));
  t.throws(() => check(writing(4), loose, loose, true), { message: /changes r4/ });
});
