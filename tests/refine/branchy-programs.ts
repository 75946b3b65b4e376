/**
 * Seeded random functions that are all control flow: compound conditions, selects, switches of every density, flags
 * that are set and then tested, counted loops, and cycles with several entries. The vocabulary is small on purpose, so
 * that blocks often start and end alike. Variables are allocas, as in hand-written IR. No behaviour is undefined.
 */
const VARIABLES = ["%a", "%b", "%c", "%d"];
const PREDICATES = ["eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];
const MEMORY_WORDS = 128;
const ARGUMENTS = [0, 1, 2, 3, 5, 9, 13, 32, 97, 255, 256, 4096, -1, -2, -128, 2147483647, -2147483648];

class Writer {
  lines = [];
  count = 0;
  label = "entry";
  /** Makes the arms of `twinArms` differ a little. */
  variant = 0;

  constructor(private state) {}

  below(limit) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  pick(list) {
    return list[this.below(list.length)];
  }

  vary(list) {
    return list[(this.below(list.length) + (this.below(4) ? 0 : this.variant)) % list.length];
  }

  emit(text) {
    this.lines.push(`  ${text}`);
  }

  let(text) {
    const name = `%v${this.count++}`;
    this.emit(`${name} = ${text}`);
    return name;
  }

  start(label) {
    this.label = label;
    this.lines.push(`${label}:`);
  }

  variable() {
    return this.let(`load i32, ptr ${this.vary(VARIABLES)}`);
  }

  operand() {
    return this.below(2) ? this.variable() : this.vary([0, 0, 1, 1, 2, 3, 7, 300, -1]);
  }

  condition(depth = 0) {
    const kind = depth < 2 ? this.below(10) : 9;
    if (kind < 2)
      return this.let(`${["and", "or"][kind]} i1 ${this.condition(depth + 1)}, ${this.condition(depth + 1)}`);
    if (kind === 2) {
      const arm = () => (this.below(2) ? this.condition(depth + 1) : this.pick(["true", "false"]));
      return this.let(`select i1 ${this.condition(depth + 1)}, i1 ${arm()}, i1 ${arm()}`);
    }
    if (kind === 3) return this.let(`xor i1 ${this.condition(depth + 1)}, true`);
    if (kind === 4) return this.let("load i1, ptr %flag");
    return this.let(`icmp ${this.pick(PREDICATES)} i32 ${this.variable()}, ${this.operand()}`);
  }

  cell() {
    return this.let(`getelementptr i32, ptr %memory, i32 ${this.below(3)}`);
  }

  value(depth = 0) {
    const kind = this.below(depth < 2 ? 9 : 3);
    if (kind < 2) return this.operand();
    if (kind === 2) return this.let(`load i32, ptr ${this.cell()}`);
    if (kind === 3)
      return this.let(`select i1 ${this.condition()}, i32 ${this.value(depth + 1)}, i32 ${this.value(depth + 1)}`);
    if (kind === 4) return this.let(`${this.pick(["zext", "sext"])} i1 ${this.condition()} to i32`);
    return this.let(
      `${this.pick(["add", "add", "sub", "xor", "and"])} i32 ${this.value(depth + 1)}, ${this.operand()}`,
    );
  }

  assign(value) {
    this.emit(`store i32 ${value}, ptr ${this.pick(VARIABLES)}`);
  }

  statement() {
    const kind = this.below(12);
    if (kind < 2) this.emit(`store ${this.below(5) ? "" : "volatile "}i32 ${this.value()}, ptr ${this.cell()}`);
    else if (kind < 4) {
      const result = this.let(`call i32 @note(i32 ${this.operand()})`);
      if (kind === 3) this.assign(result);
    } else if (kind === 4)
      this.emit(`store i1 ${this.below(2) ? this.condition() : this.pick(["true", "false"])}, ptr %flag`);
    else if (kind === 5) {
      const condition = this.condition();
      for (let count = 0; count < 3; count++)
        this.assign(this.let(`select i1 ${condition}, i32 ${this.value(1)}, i32 ${this.operand()}`));
    } else if (kind === 6) this.countedLoop();
    else this.assign(this.value());
  }

  /** Three ways through nearly the same statements. */
  twinArms() {
    const [first, second, third, inner, join] = [0, 1, 2, 3, 4].map(() => `t${this.count++}`);
    this.emit(`br i1 ${this.condition()}, label %${first}, label %${inner}`);
    this.start(inner);
    this.emit(`br i1 ${this.condition()}, label %${second}, label %${third}`);
    const variants = [0, this.below(2), this.below(3)];
    const { state } = this;
    for (const [position, arm] of [first, second, third].entries()) {
      this.start(arm);
      [this.state, this.variant] = [state, variants[position]];
      if (this.below(2) && position === 0) this.emit("store i32 5, ptr %memory");
      for (let count = this.below(3); count >= 0; count--) this.statement();
      this.emit(`br label %${join}`);
    }
    this.start(join);
  }

  /** The limit and the test for a counter that stays within 0 to 24. */
  loopBounds() {
    const step = this.pick([1, 1, 1, 2, -1]);
    const variable = () => this.let(`srem i32 ${this.variable()}, 9`);
    const natural = () => this.let(`and i32 ${this.variable()}, 7`);
    if (step < 0)
      return {
        step,
        first: this.below(2) ? this.let(`add i32 ${natural()}, 3`) : 9,
        limit: this.below(3),
        test: this.pick(["ne", "ugt", "sgt"]),
      };
    const first = this.pick([0, 0, 0, 2]);
    const kind = this.below(step === 1 ? 5 : 3);
    if (kind === 0)
      return { step, first, limit: first + step * (1 + this.below(6)), test: this.pick(["ne", "ult", "slt", "ule"]) };
    if (kind === 1) return { step, first, limit: natural(), test: this.pick(["ult", "ule"]) };
    if (kind === 2) return { step, first, limit: variable(), test: this.pick(["slt", "sle"]) };
    const floor = kind === 3 ? first + 1 : first + 2;
    return { step, first, limit: this.let(`call i32 @llvm.smax.i32(i32 ${variable()}, i32 ${floor})`), test: "ne" };
  }

  loopBody(index, exit) {
    for (let count = this.below(3); count >= 0; count--) {
      const [type, bits] = this.pick([
        ["i8", 8],
        ["i16", 16],
        ["i32", 32],
        ["i32", 32],
        ["[3 x i32]", 32],
      ]);
      const base = this.let(`getelementptr i32, ptr %memory, i32 ${this.pick([0, 0, 5])}`);
      const address = this.let(`getelementptr ${type}, ptr ${base}, i32 ${index}`);
      const kind = this.below(7);
      if (kind < 2) this.emit(`store i${bits} ${this.below(100)}, ptr ${address}`);
      else if (kind < 5) {
        const loaded = this.let(`load i${bits}, ptr ${address}`);
        this.assign(
          this.let(`add i32 ${this.variable()}, ${bits < 32 ? this.let(`zext i${bits} ${loaded} to i32`) : loaded}`),
        );
      } else if (kind === 5) this.let(`call i32 @note(i32 ${this.pick([index, 4])})`);
      else {
        const next = `l${this.count++}`;
        this.emit(`br i1 ${this.condition(2)}, label %${next}, label %${exit}`);
        this.start(next);
      }
    }
  }

  countedLoop() {
    const { step, first, limit, test } = this.loopBounds();
    const [head, body, latch, exit] = ["head", "body", "latch", "exit"].map((name) => `${name}${this.count}`);
    const [index, next] = [`%i${this.count}`, `%n${this.count++}`];
    const branch = (value, onward) =>
      this.emit(`br i1 ${this.let(`icmp ${test} i32 ${value}, ${limit}`)}, label %${onward}, label %${exit}`);
    const isTopTested = this.below(3) > 0;
    const entry = this.label;
    this.emit(`br label %${head}`);
    this.start(head);
    this.emit(`${index} = phi i32 [${first}, %${entry}], [${next}, %${latch}]`);
    if (isTopTested) branch(index, body);
    else this.emit(`br label %${body}`);
    this.start(body);
    this.loopBody(index, exit);
    this.emit(`br label %${latch}`);
    this.start(latch);
    this.emit(`${next} = add i32 ${index}, ${step}`);
    if (isTopTested) this.emit(`br label %${head}`);
    else branch(next, head);
    this.start(exit);
    if (this.below(4) === 0) this.assign(index);
  }

  switchOn(label) {
    const stride = this.pick([1, 1, 1, 1, 2, 4, 16, 4096]);
    const base = this.pick([0, 0, 1, 5, 97, -3, 1000, 2147483640]);
    const spread = this.pick([4, 8, 12, 32, 70, 600]);
    const steps = new Set(Array.from({ length: 1 + this.below(this.pick([4, 12, 60])) }, () => this.below(spread)));
    const labels = Array.from({ length: this.pick([1, 2, 3, 8]) }, label);
    const isComplete = spread <= 8 && this.below(3) === 0;
    const values = isComplete ? Array.from({ length: spread }, (_, step) => step) : [...steps];
    let value = this.variable();
    if (isComplete || this.below(4) > 0) {
      const step = this.let(
        `${isComplete || this.below(2) ? "urem" : "and"} i32 ${value}, ${isComplete ? spread : spread - 1}`,
      );
      value = this.let(`add i32 ${this.let(`mul i32 ${step}, ${stride}`)}, ${base}`);
      if (!isComplete && this.below(3) === 0)
        value = this.let(`add i32 ${value}, ${this.let(`srem i32 ${this.variable()}, 2`)}`);
    }
    const cases = values.map((step) => `i32 ${(base + step * stride) | 0}, label %${this.pick(labels)}`);
    this.emit(`switch i32 ${value}, label %${isComplete ? "never" : label()} [ ${cases.join(" ")} ]`);
  }

  /** Backward edges pass a block that burns fuel, so every run ends. */
  block(position, blockCount, refuels) {
    const label = () => {
      const target = this.below(6) ? position + 1 + this.below(3) : this.below(position + 1);
      if (target > position) return `b${Math.min(target, blockCount)}`;
      refuels.add(target);
      return `again${target}`;
    };
    this.start(`b${position}`);
    for (let count = this.below(3); count > 0; count--) this.statement();
    if (this.below(5) === 0) this.twinArms();
    const kind = this.below(7);
    if (kind < 2) this.emit(`br label %${label()}`);
    else if (kind === 2) this.switchOn(label);
    else this.emit(`br i1 ${this.condition()}, label %${label()}, label %${label()}`);
  }

  function(name) {
    this.lines.push(`define i32 @${name}(i32 %x, i32 %y, ptr %memory) minsize optsize nounwind {`, "entry:");
    for (const [position, slot] of [...VARIABLES, "%fuel"].entries()) {
      this.emit(`${slot} = alloca i32`);
      this.emit(`store i32 ${["%x", "%y", 0, "%x", 6][position]}, ptr ${slot}`);
    }
    this.emit("%flag = alloca i1\n  store i1 false, ptr %flag\n  br label %b0");
    const blockCount = 2 + this.below(12);
    const refuels = new Set();
    for (let position = 0; position < blockCount; position++) this.block(position, blockCount, refuels);
    for (const target of refuels) {
      this.start(`again${target}`);
      const fuel = this.let(`add i32 ${this.let("load i32, ptr %fuel")}, -1`);
      this.emit(`store i32 ${fuel}, ptr %fuel`);
      this.emit(`br i1 ${this.let(`icmp sgt i32 ${fuel}, 0`)}, label %b${target}, label %b${blockCount}`);
    }
    this.start("never");
    this.emit("unreachable");
    this.start(`b${blockCount}`);
    this.emit(`ret i32 ${this.let(`xor i32 ${this.variable()}, ${this.operand()}`)}\n}`);
    return this.lines.join("\n");
  }
}

/** A module of functions `f0`, `f1`... of type `int (int, int, unsigned *memory)`, which call `int note(int)`. */
export function branchyModule(seed, count) {
  const functions = Array.from({ length: count }, (_, at) =>
    new Writer(Math.imul(seed * 1000 + at, 0x9e3779b1)).function(`f${at}`),
  );
  return ["declare i32 @note(i32)", "declare i32 @llvm.smax.i32(i32, i32)", ...functions, ""].join("\n");
}

/** C that prints, for each function, a hash of all that it does on many arguments. */
export function branchyDriver(count) {
  const names = Array.from({ length: count }, (_, at) => `f${at}`);
  return `#include <stdio.h>
    typedef int Function(int, int, unsigned *);
    Function ${names.join(", ")};
    static Function *const functions[] = {${names.join(", ")}};
    static const int inputs[] = {${ARGUMENTS.join(", ")}};
    static unsigned hash, memory[${MEMORY_WORDS}];
    int note(int value) { hash = hash * 31 + value + memory[1]; memory[2] += 1; return hash >> 28; }
    int main(void) {
      for (int f = 0; f < ${count}; f++) {
        hash = 0;
        for (int i = 0; i < ${MEMORY_WORDS}; i++) memory[i] = i * i;
        for (int x = 0; x < ${ARGUMENTS.length}; x++)
          for (int y = 0; y < ${ARGUMENTS.length}; y += 2) note(functions[f](inputs[x], inputs[y], memory));
        for (int i = 0; i < ${MEMORY_WORDS}; i++) note(memory[i]);
        printf("f%d %x\\n", f, hash);
      }
    }`;
}
