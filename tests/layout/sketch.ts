/** Hand-made compiled code: units of items, in a module that may also hold IR data. */
import { expandAssembly } from "../../src/asm/inline.js";
import { writeElf } from "../../src/elf/write.js";
import { GlobalVariable, IrFunction, Module, plainPrototype } from "../../src/ir/module.js";
import { arrayType, functionType, i8, i32 } from "../../src/ir/types.js";
import { Condition } from "../../src/isa/instruction.js";
import { buildProgram } from "../../src/layout/build.js";
import { LabelTable } from "../../src/layout/labels.js";
import { layOut } from "../../src/layout/lay-out.js";
import { instructionOf, settingFlags } from "../../src/layout/pieces.js";
import { LR } from "../../src/target/registers.js";
import { makeTarget } from "../../src/target/target.js";
import { scratchFile } from "../support/tools.js";

const itemOf = (instruction, reference = null) => ({ provenance: null, kind: "instruction", instruction, reference });

export const plain = (operation, ...operands) => itemOf(instructionOf(operation, operands));
export const setting = (operation, ...operands) => itemOf(settingFlags(operation, operands));
export const call = (label) => itemOf(instructionOf("bl", [0]), { label, addend: 0 });
export const at = (label) => ({ provenance: null, kind: "label", label });
export const jump = (target, condition = Condition.al) => ({ provenance: null, kind: "jump", condition, target });
export const jumpIfZero = (register, whenZero, target) => ({
  provenance: null,
  kind: "jump-if-zero",
  register,
  whenZero,
  target,
});
export const tableJump = (register, targets) => ({ provenance: null, kind: "table-jump", register, targets });
export const tailCall = (target) => ({ provenance: null, kind: "tail-call", target, spareRegister: 1 });
export const load = (register, ...values) => ({
  provenance: null,
  kind: "literal",
  register,
  words: values.map((value) => ({
    kind: "plain",
    ...(typeof value === "number" ? { label: null, addend: value } : { label: value, addend: 0 }),
  })),
});
export const assembly = (text) => ({ provenance: null, kind: "assembly", text });
export const leave = plain("bx", LR);
/** Each halfword adds 1 to r0, so a branch that lands in the wrong place shows. */
export const filler = (sizeBytes) => Array(sizeBytes / 2).fill(setting("add.i", 0, 0, 1));

export class Sketch {
  labels = new LabelTable();
  units = [];
  disabled = [];
  functionSections = false;

  constructor(machine, module = new Module()) {
    this.module = module;
    this.target = makeTarget({ cpu: machine.cpu, floatAbi: machine.floatAbi });
  }

  /** The label of a function, which is declared if the module lacks it. */
  label(name, properties = {}) {
    const known = this.module.globals.get(name);
    const subject = known ?? this.module.add(new IrFunction(name, plainPrototype(functionType(i32, []))));
    return this.labels.ofGlobal(Object.assign(subject, properties));
  }

  define(name, items, properties = {}) {
    const label = this.label(name, properties);
    const owner = this.module.globals.get(name);
    if (owner.isDeclaration) owner.addBlock();
    this.units.push({ unit: { label, items }, owner });
    return label;
  }

  text(name, text) {
    const bytes = Buffer.from(`${text}\0`);
    const type = arrayType(i8, bytes.length);
    const properties = {
      linkage: "private",
      unnamedAddress: "global",
      isConstant: true,
      initializer: { kind: "bytes", type, bytes },
    };
    return this.labels.ofGlobal(this.module.add(Object.assign(new GlobalVariable(name, type), properties)));
  }

  object() {
    const { functionSections } = this;
    const options = { isEnabled: (lever) => !this.disabled.includes(lever), functionSections, expandAssembly };
    return layOut(buildProgram(this.module, this.target, this.labels, this.units, options));
  }

  file() {
    return scratchFile("sketch.o", writeElf(this.object()));
  }
}

export function flashBytes(object) {
  return object.sections.reduce((sum, { flags, bytes }) => sum + (flags & 2 ? bytes.length : 0), 0);
}

export function symbolOf(object, name) {
  return object.symbols.find((symbol) => symbol.name === name);
}
