import test from "ava";
import { cargoOf, withCargo } from "../../src/cc/carrier.js";
import { build } from "../../src/driver/build.js";
import { SectionType } from "../../src/elf/constants.js";
import { readElf } from "../../src/elf/read.js";
import { writeElf } from "../../src/elf/write.js";
import { builtInBoard } from "../../src/image/board.js";
import { InputError, thinCompile, thinLink } from "../../src/index.js";
import { planFormat } from "../../src/thin/plan.js";
import { objectOf } from "../report/size-programs.js";
import { summariesOf } from "../thin/support.js";
import { formats, thinModules, trialOf } from "./formats.js";

for (const [name, prepare] of Object.entries(formats)) {
  test(`damaged input gives a result or a clean error: ${name}`, (t) => {
    const format = prepare();
    const outcomes = Array.from({ length: 150 }, (_, number) => trialOf(format, number).run());
    t.deepEqual([...new Set(outcomes)].sort(), [false, true]);
  });
}

const damaged = { instanceOf: InputError, message: /is damaged/ };
const textOf = ({ sections }) => sections.find(({ name, sizeBytes }) => name === ".text" && sizeBytes > 0);
const freshObject = () => readElf(objectOf({ main: "bl elsewhere" }).bytes, "a.o");

test("an object whose IR is damaged is refused", (t) => {
  const cargo = { sourcePath: "a.c", ir: "", functionSections: false, stackUsage: null };
  const object = withCargo(freshObject(), cargo);
  t.like(cargoOf(object, "a.o"), cargo);
  object.sections.at(-1).bytes.fill(255, 0, 8);
  t.throws(() => cargoOf(object, "a.o"), damaged);
});

test("a relocation must lie in its section", (t) => {
  for (const offsetBytes of [3, 1e9]) {
    const object = freshObject();
    Object.assign(textOf(object).relocations[0], { offsetBytes });
    t.throws(
      () => build([{ name: "a.o", language: "object", object }], { board: builtInBoard("mps2-an386") }),
      damaged,
    );
  }
});

test("a global symbol cannot lie in a table of the file's own", (t) => {
  const object = freshObject();
  Object.assign(textOf(object), { type: SectionType.strtab });
  t.throws(() => readElf(writeElf(object), "a.o"), damaged);
});

test("a name that a plan lists twice counts once", (t) => {
  const modules = thinModules();
  const [{ text }] = thinLink(summariesOf(modules), { exports: ["main"] });
  const plan = planFormat.read(text, "a.plan");
  const twice = planFormat.write({ ...plan, members: [...plan.members, ...plan.members] });
  const objectBy = (text: string) =>
    thinCompile(modules[0], { name: "a.plan", text }, modules, { verify: true }).output;
  t.true(plan.members.length > 0);
  t.deepEqual(objectBy(twice), objectBy(text));
});
