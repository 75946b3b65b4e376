/**
 * A random program in LLVM IR, free of undefined and unspecified behaviour. It prints a line for each function that
 * `main` calls. Some functions go in a second module, so that calls cross between two compilers in both directions.
 */
import { Body, type Region, type Routine, type Surroundings, type Variable } from "./body.js";
import { emitCall } from "./calls.js";
import { Dice } from "./dice.js";
import { observe } from "./expressions.js";
import { chooseAttributes, chooseSignature, headOf, writeBody } from "./functions.js";
import { bitsOf, choosePalette, composites, constantText, isFloat, isVector } from "./types.js";

export interface Program {
  readonly subject: string;
  /** For the other compiler. */
  readonly foreign: string;
  /** `main`, and what the foreign module names. */
  readonly exports: readonly string[];
  /** The parts that could be left out. */
  readonly paths: readonly string[];
}

const CALLS_OF_EACH = 12;
const SHARED_BYTES = 256;
/** What harness.c and the C library define, and a function that does not say that it never returns. */
const HARNESS = `@zero = external global i32
declare void @note(i32) nounwind
declare void @note_bytes(ptr, i32) nounwind
declare void @report(i32) nounwind
declare ptr @draw() nounwind
declare void @exit(i32) noreturn nounwind
define internal void @die(i32 %status) noinline nounwind {
  call void @note(i32 %status)
  call void @exit(i32 1)
  unreachable
}`;

class ModuleWriter implements Surroundings {
  readonly lines = [HARNESS];
  readonly regions: Region[] = [{ address: () => "@shared", bytes: SHARED_BYTES, alignBytes: 8 }];
  readonly variables: Variable[] = [];
  readonly callees: Routine[] = [];

  constructor(
    readonly dice: Dice,
    readonly palette: readonly string[],
    readonly motifs: Surroundings["motifs"],
    readonly features: string,
  ) {}

  table(
    type: string,
    entries: readonly string[],
    kind = "private unnamed_addr constant",
    name = `@t${this.lines.length}`,
    alignBytes = 8,
  ): string {
    const list = entries.map((entry) => `${type} ${entry}`).join(", ");
    this.lines.push(`${name} = ${kind} [${entries.length} x ${type}] [${list}], align ${alignBytes}`);
    return name;
  }

  addArray(): void {
    const { dice } = this;
    const type = dice.pick(["i8", "i16", "i32", "i32"]);
    const [isConstant, isNarrow] = [dice.oneIn(3), dice.oneIn(2)];
    const count = dice.pick([4, 20, 40, 64, isConstant ? 32 : 1200]);
    const entries = Array.from({ length: count }, (_, at) =>
      at > 64 ? "0" : constantText(dice, isNarrow ? "i8" : type),
    );
    const kind = `${dice.pick(["internal", "internal", "internal unnamed_addr", ""])} ${isConstant ? "constant" : "global"}`;
    const alignBytes = dice.pick([bitsOf(type) / 8, 4, 8]);
    const name = this.table(type, entries, kind, undefined, alignBytes);
    this.regions.push({ address: () => name, bytes: (count * bitsOf(type)) / 8, alignBytes, isConstant });
  }

  addVariable(): void {
    const { dice } = this;
    const [address, type] = [`@g${this.lines.length}`, dice.pick(this.palette)];
    const value = dice.oneIn(2) && type !== "ptr" ? "zeroinitializer" : constantText(dice, type);
    this.lines.push(`${address} = ${dice.pick(["internal ", "internal ", ""])}global ${type} ${value}`);
    this.variables.push({ address, type });
  }
}

/** A value from the harness's stream of boundary values. */
function drawn(body: Body, type: string): string {
  if (type === "ptr") return "@shared";
  if (composites[type]) {
    const insert = (whole: string, part: string, at: number) =>
      body.value(
        `${isVector(type) ? "insertelement" : "insertvalue"} ${type} ${whole}, ${part} ${drawn(body, part)}, ${isVector(type) ? "i32 " : ""}${at}`,
      );
    return composites[type].reduce(insert, "poison");
  }
  const whole = `i${32 * Math.ceil(bitsOf(type) / 32)}`;
  const bits = body.value(`load ${whole}, ptr ${body.value("call ptr @draw()")}, align 4`);
  return isFloat(type)
    ? body.binary("fmul", type, body.value(`sitofp ${whole} ${bits} to ${type}`), "0.375")
    : body.resize(bits, whole, type);
}

function writeMain(module: ModuleWriter): void {
  const { dice } = module;
  const body = new Body(module, null);
  for (const [index, callee] of module.callees.entries()) {
    dice.part(() => {
      const [counter, top, done] = [body.hidden("i32", "0"), body.label(), body.label()];
      body.jump(top);
      const result = emitCall(body, callee, (type) => (dice.oneIn(10) ? constantText(dice, type) : drawn(body, type)));
      if (result) observe(body, result, callee.result.type);
      const next = body.binary("add", "i32", body.load(counter), 1);
      body.store(counter, next);
      body.branch(body.binary("icmp ult", "i32", next, CALLS_OF_EACH), top, done, done);
      body.emit(`call void @report(i32 ${index})`);
    });
  }
  for (const variable of module.variables) dice.part(() => observe(body, body.load(variable), variable.type));
  for (const { address, bytes, isConstant } of module.regions.slice(1))
    dice.part(() => isConstant || dice.oneIn(3) || body.emit(`call void @note_bytes(ptr ${address()}, i32 ${bytes})`));
  body.emit("call void @report(i32 -1)");
  body.emit("ret i32 0");
  module.lines.push(`define i32 @main() nounwind minsize optsize {\n${body.text}\n}`);
}

/** One function, or several near-duplicates; recursive ones call each other in a ring. */
function addFamily(subject: ModuleWriter, foreign: ModuleWriter, prefix: string): void {
  const { dice } = subject;
  const linkage = dice.weighted([
    [12, "internal "],
    [5, ""],
    [1, "weak "],
    [1, "linkonce_odr "],
    [3, "foreign"],
  ]);
  const [home, abroad] = linkage === "foreign" ? [foreign, subject] : [subject, foreign];
  const fresh = chooseSignature(dice, subject.palette, linkage === "internal ");
  // Equal signatures allow `musttail`, and give a call through a pointer a choice.
  const signature = (dice.oneIn(5) && dice.pick(home.callees.filter(({ convention }) => !convention))) || fresh;
  const family = Array.from({ length: dice.pick([1, 1, 1, 2, 3]) }, (_, at) => ({
    ...signature,
    name: `${prefix}_${at}`,
  }));
  const twin = dice.twins();
  for (const [at, routine] of family.entries()) {
    const { type } = routine.result;
    const define = (attributes: string, text: string) =>
      home.lines.push(`define ${home === foreign ? "" : linkage}${headOf(routine, true)} ${attributes} {\n${text}\n}`);
    const write = () => {
      const body = writeBody(home, routine, family.at(at - 1));
      routine.cost = body.cost * (routine.isRecursive ? 4 : 1);
      define(chooseAttributes(dice, body), body.text);
    };
    twin(write, () => define("nounwind", type === "void" ? "  ret void" : `  ret ${type} zeroinitializer`));
  }
  home.callees.push(...family);
  if (linkage !== "" && home !== foreign) return;
  abroad.callees.push(...family);
  abroad.lines.push(...family.map((routine) => `declare ${headOf(routine, false)} nounwind`));
}

export function generateProgram(seed: number, familyCount: number, omitted?: ReadonlySet<string>): Program {
  const dice = new Dice(seed, omitted);
  const palette = choosePalette(dice);
  const motifs = [dice.twins(), dice.twins()];
  const features = dice.oneIn(5)
    ? `"target-features"="+${dice.pick(["reserve-r6", "reserve-r9", "strict-align"])}"`
    : "";
  const [subject, foreign] = [0, 1].map(() => new ModuleWriter(dice, palette, motifs, features));
  for (const module of [subject, foreign])
    module.lines.push(`@shared = external global [${SHARED_BYTES} x i8], align 8`);
  subject.lines.push("@sum = global i32 0");
  foreign.lines.push("@sum = external global i32");
  for (let count = dice.between(1, 4); count > 0; count--) subject.addArray();
  for (let count = dice.between(2, 10); count > 0; count--) subject.addVariable();
  for (let index = 0; index < familyCount; index++) dice.part(() => addFamily(subject, foreign, `f${index}`));
  dice.part(
    () => writeMain(subject),
    () => subject.lines.push("define i32 @main() {\n  ret i32 0\n}"),
  );
  const called = foreign.lines
    .filter((line) => line.startsWith("define"))
    .join()
    .matchAll(/@(f\d+_\d)/g);
  const isOwn = (name: string) =>
    subject.lines.some((line) => line.startsWith("define") && line.split("\n")[0].includes(`@${name}(`));
  const exports = ["main", "sum", ...new Set([...called].map(([, name]) => name).filter(isOwn))];
  return { subject: subject.lines.join("\n"), foreign: foreign.lines.join("\n"), exports, paths: dice.paths };
}
