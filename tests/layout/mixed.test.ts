/** Compiled code together with assembly text, IT blocks and other sections. */
import test from "ava";
import { RelocationType } from "../../src/elf/constants.js";
import { writeElf } from "../../src/elf/write.js";
import { parseModule } from "../../src/ir/parse/parse.js";
import { itMask } from "../../src/isa/effects.js";
import { Condition } from "../../src/isa/instruction.js";
import { printAssembly } from "../../src/layout/print.js";
import { InputError } from "../../src/support/errors.js";
import { LR, PC } from "../../src/target/registers.js";
import { link, m0, m4, runExecutable } from "../support/machines.js";
import { gccObject } from "../support/peers.js";
import { scratchFile, tool } from "../support/tools.js";
import { assembly, call, filler, leave, load, plain, Sketch, setting, symbolOf, tailCall } from "./sketch.js";

const enter = plain("push", (1 << 4) | (1 << LR));
const exit = plain("pop", (1 << 4) | (1 << PC));
const local = { linkage: "internal", unnamedAddress: "global" };

/** Prints what each function returns for 0, as linked by lld and by GNU ld, and as assembled from its listing. */
function outputs(sketch, machine, names, extra = "") {
  const calls = names.map((name) => `{ int ${name}(int); printf("%d ", ${name}(0)); }`).join("");
  const driver = gccObject(`#include <stdio.h>\n${extra}\nint main(void) { ${calls} }`, machine, ["-fshort-enums"]);
  const object = sketch.object();
  const own = scratchFile("mixed.o", writeElf(object));
  const source = scratchFile("mixed.s", printAssembly(object, sketch.target));
  tool("arm-none-eabi-as", ["--fatal-warnings", source, "-o", `${source}.o`]);
  const builds = [
    [own, "ld.lld"],
    [own, "arm-none-eabi-ld"],
    [`${source}.o`, "ld.lld"],
  ];
  return new Set(
    builds.map(
      ([file, linker]) => runExecutable(link([driver, file, "--fatal-warnings"], machine, linker), machine).output,
    ),
  );
}

for (const machine of [m0, m4]) {
  test(`assembly text mixes with compiled code on ${machine.name}`, (t) => {
    const sketch = new Sketch(machine);
    sketch.module.assembly = ".global fromModule\n.thumb_func\nfromModule: ldr r0, =70000\nbx lr";
    sketch.define("pooled", [assembly("ldr r0, =100000"), ...filler(3000), leave]);
    sketch.define("ownPool", [assembly("ldr r0, =200000\nbx lr\n.ltorg")]);
    const long = "1:\n.rept 400\nadds r0, #1\n.endr\n2:\nldr r1, =2b - 1b\nadds r0, r1";
    sketch.define("unbroken", [load(0, 300000), ...filler(600), assembly(long), leave]);
    const elsewhere =
      ".pushsection .rodata.far\n.align 2\nword: .word 400000\n.popsection\nldr r0, =word\nldr r0, [r0]";
    sketch.define("otherSection", [assembly(elsewhere), leave]);
    sketch.define("named", [assembly("b helper")]);
    sketch.define("wedge", [...filler(4000), leave]);
    sketch.define("helper", [...filler(10), leave], local);
    const names = ["fromModule", "pooled", "ownPool", "unbroken", "otherSection", "named"];
    t.deepEqual(outputs(sketch, machine, names), new Set(["70000 101500 200000 301500 400000 5 "]));
  });

  test(`a weak callee is replaced, and a comdat is kept once, on ${machine.name}`, (t) => {
    const sketch = new Sketch(machine);
    const replaced = sketch.define("replaced", [...filler(2), leave], { linkage: "weak" });
    const inline = { linkage: "linkonce_odr", comdat: { name: "inlined", selection: "any" } };
    const inlined = sketch.define(
      "inlined",
      [load(0, sketch.text("text", "A")), plain("ldrb.i", 0, 0, 0), leave],
      inline,
    );
    sketch.define("byJump", [...filler(2), tailCall(replaced)]);
    sketch.define("byCall", [enter, call(replaced), call(inlined), exit]);
    sketch.define("byAddress", [load(1, replaced), plain("bx", 1)]);
    const strong = "int replaced(int x) { return x + 90; }";
    t.deepEqual(outputs(sketch, machine, ["byJump", "byCall", "byAddress"], strong), new Set(["91 65 90 "]));
    t.deepEqual(
      sketch.object().groups.map(({ signature, sections }) => [signature.name, sections[0].name]),
      [["inlined", ".text.inlined"]],
    );
  });
}

test("an island never splits an IT block", (t) => {
  const sketch = new Sketch(m4);
  const { eq } = Condition;
  const step = setting("add.i", 0, 0, 1);
  const guarded = { ...step, instruction: { ...step.instruction, condition: eq, insideIt: true, flags: "keep" } };
  const blocks = Array(200)
    .fill([plain("it", eq, itMask([eq, eq, eq, eq])), guarded, guarded, guarded, guarded])
    .flat();
  const names = Array.from({ length: 12 }, (_, shift) => `shifted${shift}`);
  names.forEach((name, shift) => {
    const nops = Array(shift).fill(plain("nop"));
    sketch.define(name, [load(0, 0x1234500 + shift), setting("cmp.r", 0, 0, 0), ...nops, ...blocks, leave]);
  });
  t.deepEqual(outputs(sketch, m4, names), new Set([names.map((_, shift) => `${0x1234500 + shift + 800} `).join("")]));
});

test("a named section shares no pool or constant with another", (t) => {
  const sketch = new Sketch(m0);
  const items = [load(0, 0x12345678), load(1, sketch.text("text", "abc")), leave];
  sketch.define("inFlash", [load(0, 0x12345678), leave]);
  sketch.define("inRam", items, { section: ".ramfunc" });
  const { section, sizeBytes } = symbolOf(sketch.object(), "inRam");
  t.deepEqual(
    [section.name, sizeBytes, section.relocations[0].symbol.section.name],
    [".ramfunc", 16, ".rodata.str1.1"],
  );
});

test("a thread-local's offset is left to the linker", (t) => {
  const sketch = new Sketch(m4, parseModule("@own = internal thread_local global i32 1", "tls.ll"));
  const label = sketch.labels.ofGlobal(sketch.module.globals.get("own"));
  sketch.define("offset", [{ ...load(0), words: [{ label, addend: 0, kind: "thread-offset" }] }, leave]);
  t.like(symbolOf(sketch.object(), "offset").section.relocations[0], {
    type: RelocationType.TLS_LE32,
    symbol: { name: "own", type: "tls" },
  });
});

test("a load in assembly text that no pool can reach is refused", (t) => {
  const sketch = new Sketch(m0);
  sketch.define("long", [assembly("ldr r0, =100000\n.space 2000"), leave]);
  t.throws(() => sketch.object(), { instanceOf: InputError, message: /\.ltorg/ });
});

test("every byte of code has a span, and mapping symbols alternate", (t) => {
  const sketch = new Sketch(m4);
  sketch.define("subject", [load(0, 0x12345678), ...filler(2000), load(0, 0x12345679), leave]);
  const object = sketch.object();
  const { section } = symbolOf(object, "subject");
  t.is(
    section.spans.reduce((end, { offsetBytes, sizeBytes }) => (offsetBytes === end ? end + sizeBytes : -1), 0),
    section.sizeBytes,
  );
  t.deepEqual(
    object.symbols.map(({ name }) => name).filter((name) => name[0] === "$"),
    ["$t", "$d", "$t", "$d"],
  );
});
