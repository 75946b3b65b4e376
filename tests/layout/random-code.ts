/**
 * Seeded random functions full of jumps, tables and literals, each item paired with what it should do. A function takes
 * a hash in r0, fuel in r2 and a number to compare with in r3, and returns the hash.
 */
import { Condition } from "../../src/isa/instruction.js";
import { Label } from "../../src/layout/program.js";
import { IP, LR, PC, S0 } from "../../src/target/registers.js";
import { Feature, has } from "../../src/target/target.js";
import { at, call, jump, jumpIfZero, leave, load, plain, setting, tableJump, tailCall } from "./sketch.js";

const RETURN = "return";

function holds(condition, left, right) {
  const difference = (left - right) | 0;
  const [above, atLeast] = [left >>> 0 > right >>> 0, left >>> 0 >= right >>> 0];
  const pairs = [
    left === right,
    atLeast,
    difference < 0,
    difference !== left - right,
    above,
    left >= right,
    left > right,
  ];
  return pairs[condition >> 1] !== Boolean(condition & 1);
}

export class RandomCode {
  names = [];
  private steps = [];
  private stepOfLabel = new Map();

  constructor(sketch, seed, functionCount) {
    this.sketch = sketch;
    this.state = seed * 2654435761 + 1;
    this.names = Array.from({ length: functionCount }, (_, index) => `f${seed}_${index}`);
    this.numbers = Array.from(
      { length: this.pick([5, 40, 400]) },
      () => this.pick([this.below(2 ** 32), this.below(65536), 0xff << this.below(24)]) | 0,
    );
    this.strings = Array.from({ length: 30 }, (_, index) => {
      const text = "the quick brown fox jumps over the lazy dog "
        .repeat(3)
        .slice(this.below(130), this.pick([131, 132]));
      return { text, label: sketch.text(`s${index}`, text) };
    });
    this.literalWeight = this.pick([1, 3, 30]);
    for (let index = 0; index < functionCount; index++) this.addFunction(index);
  }

  /** What the function returns. */
  run(name, hash, fuel, other) {
    const state = { hash, fuel, other };
    const returns = [];
    let position = this.stepOfLabel.get(this.sketch.label(name));
    while (position !== undefined) {
      const outcome = this.steps[position++](state);
      if (outcome === RETURN) position = returns.pop();
      else if (outcome?.callee) {
        returns.push(position);
        position = this.stepOfLabel.get(outcome.callee);
      } else if (outcome instanceof Label) position = this.stepOfLabel.get(outcome);
    }
    return state.hash;
  }

  private below(limit) {
    this.state = (Math.imul(this.state, 1103515245) + 12345) >>> 0;
    return Math.floor(((Math.imul(this.state ^ (this.state >>> 15), 0x2c1b3c6d) >>> 0) / 2 ** 32) * limit);
  }

  private pick(choices) {
    return choices[this.below(choices.length)];
  }

  private add(items, step) {
    this.items.push(...items);
    this.steps.push(step);
  }

  private place(label) {
    this.items.push(at(label));
    this.stepOfLabel.set(label, this.steps.length);
  }

  private addToHash(items, register, value) {
    this.add([...items, plain("add.r", 0, 0, register, 0)], (state) => {
      state.hash = (state.hash + value) | 0;
    });
  }

  private addFunction(index) {
    const name = this.names[index];
    const blocks = Array.from({ length: this.pick([1, 1, 3, 8, 30, 120]) }, () => new Label());
    // One that keeps lr where it is must be small, and cannot call or use a table.
    this.savesLink = blocks.length > 8 || this.below(2) === 0;
    this.later = this.names.slice(index + 1).map((other) => this.sketch.label(other));
    this.items = [];
    this.stepOfLabel.set(this.sketch.label(name), this.steps.length);
    if (this.savesLink) this.items.push(plain("push", (1 << 4) | (1 << LR)));
    const exit = new Label();
    const popular = [exit, this.pick(blocks)];
    blocks.forEach((block, position) => {
      const target = () =>
        this.pick([this.pick(popular), this.pick(blocks), blocks[position + 1 + this.below(3)] ?? exit]);
      this.place(block);
      this.add([setting("sub.i", 2, 2, 1), jump(exit, Condition.mi)], (state) => --state.fuel < 0 && exit);
      for (let count = this.pick(this.savesLink ? [1, 2, 5, 40] : [1, 2, 9]); count > 0; count--) this.addWork();
      for (let count = this.below(3); count > 0; count--) this.addTransfer(target);
    });
    this.place(exit);
    this.addExit();
    const linkage = this.pick(["external", "external", "external", "weak"]);
    this.sketch.define(name, this.items, { linkage, alignBytes: this.pick([0, 0, 0, 0, 0, 4, 16]) });
  }

  private addWork() {
    const { target } = this.sketch;
    const kind = this.below(4 + this.literalWeight);
    const number = this.pick(this.numbers);
    if (kind < 3) {
      const shift = 1 + this.below(20);
      this.add(
        [
          setting("lsl.i", 1, 0, shift),
          plain("add.r", 0, 0, 1, 0),
          setting("lsr.i", 1, 0, 9),
          setting("eor.r", 0, 0, 1, 0),
        ],
        (state) => {
          const sum = (state.hash + (state.hash << shift)) | 0;
          state.hash = sum ^ (sum >>> 9);
        },
      );
    } else if (kind === 3 && this.savesLink && this.later.length > 0 && this.below(6) === 0) {
      const callee = this.pick(this.later);
      const items = this.pick([[call(callee)], [load(1, callee), plain("blx", 1)]]);
      this.add(items, () => ({ callee }));
    } else if (kind === 3) {
      const { text, label } = this.pick(this.strings);
      const offset = this.below(Math.min(32, text.length));
      this.addToHash([load(1, label), plain("ldrb.i", 1, 1, offset)], 1, text.charCodeAt(offset));
    } else if (has(target, Feature.singleFloat) && this.below(8) === 0) {
      const isDouble = this.below(2) === 0;
      this.addToHash(
        [isDouble ? load(48, 7, number) : load(S0 + 1, number), plain("vmov.to-core", 1, S0 + 1)],
        1,
        number,
      );
    } else if (has(target, Feature.baseline) && number >>> 16 === 0 && this.below(2) === 0) {
      this.addToHash([plain("movw", 1, number)], 1, number);
    } else {
      const register = has(target, Feature.thumb2) && this.below(5) === 0 ? IP : 1;
      this.addToHash([load(register, number)], register, number);
    }
  }

  private addTransfer(target) {
    const kind = this.below(12);
    const first = target();
    if (kind < 6) {
      const conditions = [this.below(14), this.below(14)].slice(this.below(2));
      const targets = conditions.map(target);
      const items = [
        setting("cmp.r", 0, 3, 0),
        ...conditions.map((condition, index) => jump(targets[index], condition)),
      ];
      this.add(items, ({ hash, other }) => targets[conditions.findIndex((condition) => holds(condition, hash, other))]);
    } else if (kind < 9) {
      const whenZero = this.below(2) === 0;
      this.add(
        [setting("lsr.i", 1, 0, 31), jumpIfZero(1, whenZero, first)],
        ({ hash }) => hash >= 0 === whenZero && first,
      );
    } else if (kind === 9 && this.savesLink) {
      const bits = 1 + this.below(5);
      const choices = Array.from({ length: 1 + this.below(8) }, target);
      const targets = Array.from({ length: (1 << bits) + this.below(2) }, () => this.pick(choices));
      this.add([setting("lsr.i", 1, 0, 32 - bits), tableJump(1, targets)], ({ hash }) => targets[hash >>> (32 - bits)]);
    } else if (kind === 10) {
      const skip = new Label();
      this.add([setting("cmp.r", 0, 3, 0), jump(skip, Condition.lt)], ({ hash, other }) => hash < other && skip);
      this.addExit();
      this.place(skip);
    } else {
      this.add([jump(first)], () => first);
    }
  }

  private addExit() {
    const callee = this.below(2) === 0 ? this.pick(this.later) : undefined;
    const restore = this.savesLink ? [plain("pop", 1 << 4), plain("pop", 1 << 1), plain("mov.r", LR, 1)] : [];
    if (callee) this.add([...restore, tailCall(callee)], () => callee);
    else this.add([this.savesLink ? plain("pop", (1 << 4) | (1 << PC)) : leave], () => RETURN);
  }
}
