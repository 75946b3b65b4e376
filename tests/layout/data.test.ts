/** Variables and symbols: what a C program sees of them is the same as when llc emits them. */
import test from "ava";
import fc from "fast-check";
import { SectionFlag } from "../../src/elf/constants.js";
import { writeElf } from "../../src/elf/write.js";
import { dissolveLocalComdats } from "../../src/ir/internalize.js";
import { parseModule } from "../../src/ir/parse/parse.js";
import { alignUp } from "../../src/ir/types.js";
import { orderData } from "../../src/layout/data-order.js";
import { Blob, overlap } from "../../src/layout/overlap.js";
import { printAssembly } from "../../src/layout/print.js";
import { InputError } from "../../src/support/errors.js";
import { link, m0, m4, runExecutable } from "../support/machines.js";
import { gccObject, llcObject } from "../support/peers.js";
import { scratchFile, tool } from "../support/tools.js";
import { flashBytes, leave, Sketch, setting, symbolOf } from "./sketch.js";

const sketchOf = (text, machine = m4) => new Sketch(machine, parseModule(text, "data.ll"));

const variables = `
$shared = comdat any
@numbers = constant { i8, i16, i24, i64, float, double, half, i1, i128 } { i8 -1, i16 258, i24 -2, i64 -3, float 1.5, double -2.25, half 0xH3c00, i1 true, i128 18446744073709551617 }
@packed = global <{ i8, i32, [3 x i16] }> <{ i8 1, i32 2, [3 x i16] [i16 3, i16 undef, i16 5] }>
@lanes = constant { <8 x i1>, <3 x i16> } { <8 x i1> <i1 1, i1 0, i1 1, i1 1, i1 0, i1 0, i1 0, i1 1>, <3 x i16> <i16 1, i16 2, i16 3> }
@zeros = global [100 x i32] zeroinitializer, align 64
@tentative = common global i32 0
@replaced = weak global i32 1
@shared = linkonce_odr global i32 2, comdat
@absent = extern_weak global i32
@whole = private unnamed_addr constant [8 x i8] c"thimble\\00"
@tail = private unnamed_addr constant [4 x i8] c"ble\\00"
@first = internal constant [2 x i8] c"a\\00"
@second = internal constant [2 x i8] c"a\\00"
@"odd name" = internal global i8 7
@r0 = internal global i8 8
@pointers = constant [8 x ptr] [ptr @whole, ptr @tail, ptr getelementptr (i8, ptr @tail, i32 1), ptr @first, ptr @second, ptr @absent, ptr @"odd name", ptr @r0]
@relative = constant i32 sub (i32 ptrtoint (ptr @packed to i32), i32 ptrtoint (ptr @relative to i32))
@inner = alias i32, getelementptr (i8, ptr @numbers, i32 4)
@callback = global ptr @handler
@handler = weak alias i32 (), ptr @fallback
@overridden = weak alias i32 (), ptr @fallback
@other = global ptr @overridden
@llvm.global_ctors = appending global [3 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @last, ptr null }, { i32, ptr, ptr } { i32 300, ptr @middle, ptr null }, { i32, ptr, ptr } { i32 200, ptr @early, ptr null }]
declare void @early()
declare void @middle()
declare void @last()
define internal i32 @fallback() { ret i32 42 }
`;

const observer = `#include <stdio.h>
  extern const unsigned char numbers[], packed[], lanes[], zeros[], inner[];
  extern const char *const pointers[];
  extern const int relative, tentative, shared;
  extern int (*callback)(void), (*other)(void);
  int replaced = 9;
  int overridden(void) { return 43; }
  void early(void) { puts("early"); }
  void middle(void) { puts("middle"); }
  void last(void) { puts("last"); }
  static void dump(const unsigned char *bytes, int count) { while (count--) printf("%02x", *bytes++); puts(""); }
  int main(void) {
    dump(numbers, 56), dump(packed, 11), dump(lanes, 14), dump(zeros, 400), dump(inner, 3);
    printf("%s %s %s %d %d %d %d\\n", pointers[0], pointers[1], pointers[2], pointers[3] == pointers[4], !pointers[5], *pointers[6], *pointers[7]);
    printf("%d %d %d %d %d\\n", (int)&relative + relative - (int)packed, tentative, replaced, shared, (int)zeros % 64);
    printf("%d %d\\n", callback(), other());
  }`;

for (const machine of [m0, m4]) {
  test(`data is what llc makes, through both linkers and both assemblers, on ${machine.name}`, (t) => {
    const driver = gccObject(observer, machine, ["-fshort-enums"]);
    const expected = runExecutable(link([driver, llcObject(variables, machine)], machine), machine);
    t.regex(expected.output, /^early\nmiddle\nlast\n[\s\S]*42 43\n$/);
    for (const functionSections of [false, true]) {
      const sketch = Object.assign(sketchOf(variables, machine), { functionSections });
      sketch.define("fallback", [setting("mov.i", 0, 42), leave]);
      const object = sketch.object();
      const source = scratchFile("data.s", printAssembly(object, sketch.target));
      tool("arm-none-eabi-as", ["--fatal-warnings", source, "-o", `${source}.gnu.o`]);
      tool("llvm-mc", [
        `-triple=${machine.triple}`,
        "-filetype=obj",
        "--fatal-warnings",
        source,
        "-o",
        `${source}.llvm.o`,
      ]);
      const own = scratchFile("data.o", writeElf(object));
      for (const [file, linker] of [
        [own, "ld.lld"],
        [own, "arm-none-eabi-ld"],
        [`${source}.gnu.o`],
        [`${source}.llvm.o`],
      ]) {
        t.deepEqual(runExecutable(link([driver, file, "--fatal-warnings"], machine, linker), machine), expected, file);
      }
    }
  });
}

test("sections follow from constness, contents and attributes", (t) => {
  const object = sketchOf(`
    @a = constant i32 0
    @b = global i32 0
    @c = global i32 1
    @d = thread_local global i32 0
    @e = thread_local global i32 1
    @f = global i32 0, section "named"
    @g = global i32 0 "bss-section"="fast" "data-section"="slow"
    @h = global i32 1 "bss-section"="fast" "data-section"="slow"
    @i = hidden global i32 undef, section ".bss.kept"
    @llvm.used = appending global [1 x ptr] [ptr @i], section "llvm.metadata"`).object();
  const described = [..."abcdefghi"]
    .map((name) => symbolOf(object, name))
    .map(({ section }) => `${section.name} ${section.bytes.length}`);
  t.deepEqual(described, [
    ".rodata 4",
    ".bss 0",
    ".data 4",
    ".tbss 0",
    ".tdata 4",
    "named 4",
    "fast 0",
    "slow 4",
    ".bss.kept 0",
  ]);
  t.like(symbolOf(object, "i"), { visibility: "hidden", sizeBytes: 4, type: "object" });
  t.truthy(symbolOf(object, "i").section.flags & SectionFlag.retain);
  t.is(symbolOf(object, "e").type, "tls");
});

test("a huge zero initialiser takes no room", (t) => {
  const object = sketchOf("@huge = global [3000000000 x i8] zeroinitializer").object();
  t.is(symbolOf(object, "huge").sizeBytes, 3e9);
  t.true(writeElf(object).length < 1000);
});

test("local data that nothing refers to is dropped, unless it is used or in a named section", (t) => {
  const object = sketchOf(`
    @dead = internal global ptr @alsoDead
    @alsoDead = internal global i32 1
    @kept = internal global i32 1
    @placed = internal global i32 1, section "table"
    @llvm.compiler.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"`).object();
  t.is(flashBytes(object), 8);
  t.truthy(symbolOf(object, "kept") && symbolOf(object, "placed"));
});

test("a named section keeps its order", (t) => {
  const object = sketchOf('@a = constant i8 1, section "t"\n@b = constant i32 2, section "t"').object();
  t.deepEqual([symbolOf(object, "a").value, symbolOf(object, "b").value], [0, 4]);
});

test("what no relocation can compute is refused at its place", (t) => {
  const sketch = sketchOf("@a = external global i8\n@b = global i32 xor (i32 ptrtoint (ptr @a to i32), i32 1)");
  t.is(t.throws(() => sketch.object(), { instanceOf: InputError, message: /'\^' cannot be applied/ }).place.line, 2);
});

test("objects that are whole multiples of their alignment need no padding in any mix", (t) => {
  const object = fc
    .record({ power: fc.nat(4), count: fc.nat(9) })
    .map(({ power, count }) => ({ alignBytes: 1 << power, sizeBytes: count << power }));
  const isTight = (objects) => {
    const ordered = orderData(objects);
    const endBytes = ordered.reduce((offset, { alignBytes, sizeBytes }) => alignUp(offset, alignBytes) + sizeBytes, 0);
    return (
      new Set(ordered).size === objects.length &&
      endBytes === objects.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0)
    );
  };
  t.notThrows(() => fc.assert(fc.property(fc.array(object), isTight), { seed: 1 }));
});

test("a small object fills the hole after one that ends off its alignment", (t) => {
  const [odd, word, filling] = [
    [4, 5],
    [4, 5],
    [1, 3],
  ].map(([alignBytes, sizeBytes]) => ({ alignBytes, sizeBytes }));
  t.deepEqual(orderData([filling, odd, word]), [odd, filling, word]);
});

test("a comdat with no visible member is dissolved, and any other is kept", (t) => {
  const sketch = sketchOf(`
    $ours = comdat any
    $theirs = comdat any
    @ours = internal global i32 1, comdat
    @theirs = linkonce_odr global ptr @ours, comdat
    @guard = internal global i32 1, comdat($theirs)`);
  dissolveLocalComdats(sketch.module);
  const object = sketch.object();
  const sections = ["ours", "theirs", "guard"].map((name) => symbolOf(object, name).section.name);
  t.deepEqual(sections, [".data", ".data.theirs", ".data.guard"]);
});

test("overlapped constants keep their bytes, their alignment and, where it matters, bytes of their own", (t) => {
  const run = fc.tuple(fc.nat(2), fc.integer({ min: 1, max: 12 })).map(([byte, count]) => Array(count).fill(byte));
  const constant = fc.tuple(fc.array(run, { minLength: 1, maxLength: 4 }), fc.constantFrom(1, 1, 2, 4), fc.boolean());
  let savedBytes = 0;
  const holds = (constants) => {
    const blobs = constants.map(([runs, ...rest]) => new Blob(Buffer.from(runs.flat()), ...rest));
    overlap(blobs, blobs);
    const significantRoots = blobs.filter((_, index) => constants[index][2]).map((blob) => blob.whereabouts()[0]);
    return (
      new Set(significantRoots).size === significantRoots.length &&
      constants.every(([runs, alignBytes], index) => {
        const [root, offsetBytes] = blobs[index].whereabouts();
        const bytes = Buffer.from(runs.flat());
        savedBytes += bytes.length - (root === blobs[index] ? root.bytes.length : 0);
        const isAligned = root.alignBytes >= alignBytes && offsetBytes % alignBytes === 0;
        return isAligned && bytes.equals(root.bytes.subarray(offsetBytes, offsetBytes + bytes.length));
      })
    );
  };
  fc.assert(fc.property(fc.array(constant), holds), { seed: 1, numRuns: 300 });
  t.true(savedBytes > 1000);
});

test("a table may begin inside another", (t) => {
  const object = sketchOf(`
    @first = internal constant [3 x i64] [i64 1, i64 2, i64 3]
    @second = internal unnamed_addr constant [3 x i64] [i64 2, i64 3, i64 4]
    @users = constant [2 x ptr] [ptr @first, ptr @second]`).object();
  const [first, second] = [symbolOf(object, "first"), symbolOf(object, "second")];
  t.deepEqual([second.value - first.value, first.sizeBytes, second.sizeBytes, flashBytes(object)], [8, 24, 24, 40]);
});

test("both linkers keep what llvm.used names, and collect the rest", (t) => {
  const sketch = sketchOf(`
    @kept = global i32 1
    @collected = global i32 2
    @llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"`);
  sketch.functionSections = true;
  const objects = [gccObject("int main(void) {}", m4), sketch.file()];
  for (const linker of ["ld.lld", "arm-none-eabi-ld"]) {
    t.deepEqual(tool("arm-none-eabi-nm", [link(objects, m4, linker)]).match(/kept|collected/g), ["kept"], linker);
  }
});
