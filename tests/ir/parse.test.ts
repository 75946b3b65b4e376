import test from "ava";
import { MAX_TYPE_NESTING } from "../../src/ir/limits.js";
import { printFunction, printModule } from "../../src/ir/print/print.js";
import { arrayType, i8, i32, i64, pointerType, structType } from "../../src/ir/types.js";
import { m0 } from "../support/machines.js";
import { clangIr } from "../support/peers.js";
import { normalised, read } from "./samples.js";

const instructionsOf = (module, name) => module.globals.get(name).blocks.flatMap((block) => block.instructions());

test("IR as a person writes it needs no triple, alignments, numbers or intrinsic declarations", (t) => {
  const module = read(`
    define i32 @f(ptr, i32) nounwind #7 {
      %slot = alloca i64
      load i32, ptr %0
      store i16 1, ptr %slot
      call i32 @llvm.umax.i32(i32 %3, i32 %1)
      br label %nounwind
    nounwind:
      ret i32 %4
    }`);
  const [slot, load, store, call] = instructionsOf(module, "f");
  t.deepEqual([slot.alignBytes, load.alignBytes, store.alignBytes], [8, 4, 2]);
  t.true(slot.accessType === i64 && load.accessType === i32 && call.operands[1] === load);
  t.deepEqual(load.origin, { file: "in.ll", line: 4, column: 7, debugNode: -1 });
  t.notThrows(() => normalised(printModule(module)));
});

test("a declaration does not take the next line's name, nor an attribute the next type", (t) => {
  const module = read(`
    @a = external global ptr
    @b = external global i32
    %t = type opaque
    @c = global ptr @a
    declare noundef { float, float } @f() cold
    define void @g() {
      call noundef { float, float } @f()
      br label %"next"
    "next":
      ret void
    }`);
  t.deepEqual([...module.globals.keys()], ["a", "b", "c", "f", "g"]);
  t.is(module.globals.get("a").initializer, null);
  t.is(module.globals.get("f").prototype.type.result.kind, "struct");
});

test("types may be used before their definitions, and through pointers in cycles", (t) => {
  const module = read(`
    @g = external global %a
    %a = type { %b, [2 x %c]*, void (%a)* }
    %b = type { [3 x i8] }
    %c = type { %a }`);
  t.is(module.globals.get("g").valueType, structType([structType([arrayType(i8, 3)]), pointerType, pointerType]));
});

test("constant expressions fold to addresses and integers", (t) => {
  const module = read(`
    @s = global { i8, [4 x i32] } zeroinitializer
    @field = global i32* getelementptr inbounds ({ i8, [4 x i32] }, { i8, [4 x i32] }* @s, i32 0, inrange i32 1, i64 2)
    @sum = global i32 add (i32 ptrtoint (ptr getelementptr (i16, ptr @s, i8 -1) to i32), i32 7)
    @same = global ptr inttoptr (i32 ptrtoint (ptr @s to i32) to ptr)
    @size = global i32 ptrtoint (ptr getelementptr (i64, ptr null, i32 3) to i32)
    @gap = global i32 sub (i32 ptrtoint (ptr getelementptr (i8, ptr @s, i32 9) to i32), i32 ptrtoint (ptr @s to i32))`);
  const [s, field, sum, same, size, gap] = module.variables();
  t.like(field.initializer, { kind: "address", offsetBytes: 12, type: { kind: "pointer" } });
  t.like(sum.initializer, { kind: "address", offsetBytes: 5, type: { kind: "integer" } });
  t.is(same.initializer, s);
  t.deepEqual([size.initializer.word, gap.initializer.word], [24, 9]);
});

test("the dialect of LLVM 14 becomes that of LLVM 22", (t) => {
  const module = read(`
    @weak = extern_weak global i32
    define i32 @f(i16* nocapture %p) argmemonly readonly {
    entry:
      %a = alloca [4 x i8]
      %b = getelementptr [4 x i8], [4 x i8]* %a, i32 0, i32 0
      %c = bitcast i16* %p to i8*
      call void @llvm.lifetime.start.p0i8(i64 4, i8* %b)
      call void @llvm.dbg.value(metadata i8* %c, metadata !0, metadata !DIExpression(DW_OP_deref)), !dbg !0
      call void @llvm.memcpy.p0i8.p0i8.i32(i8* %b, i8* %c, i32 4, i1 false)
      call void @llvm.va_end(i8* %b)
      %x = call i32 @llvm.arm.ldrex.p0i16(i16* %p)
      callbr void asm "b $1", "r,i,~{cc}"(i32 %x, i8* blockaddress(@f, %out)) to label %next [label %out]
    next:
      br label %out
    out:
      %r = phi i32 [ 0, %entry ], [ zext (i1 icmp eq (i32* @weak, i32* null) to i32), %next ]
      ret i32 %r
    }
    declare void @llvm.lifetime.start.p0i8(i64, i8*)
    declare void @llvm.dbg.value(metadata, metadata, metadata)
    !0 = !{}`);
  t.is(
    printFunction(module.globals.get("f")),
    `define i32 @f(ptr captures(none) %p) #0 {
entry:
  %a = alloca [4 x i8], align 1
  %b = getelementptr [4 x i8], ptr %a, i32 0, i32 0
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.memcpy.p0.p0.i32(ptr %b, ptr %p, i32 4, i1 false)
  call void @llvm.va_end.p0(ptr %b)
  %x = call i32 @llvm.arm.ldrex.p0(ptr elementtype(i16) %p)
  callbr void asm "b $1", "r,!i,~{cc}"(i32 %x) to label %next [label %out]

next:
  %0 = icmp eq ptr @weak, null
  %1 = zext i1 %0 to i32
  br label %out

out:
  %r = phi i32 [ 0, %entry ], [ %1, %next ]
  ret i32 %r
}
`,
  );
  t.deepEqual([...module.globals.get("f").prototype.attributes], [["memory", "argmem: read"]]);
  t.notThrows(() => normalised(printModule(module)));
});

test("old lifetime markers all go if one does not name an alloca", (t) => {
  const module = read(`
    define void @f(i1 %c) {
      %a = alloca i32
      %p = select i1 %c, ptr %a, ptr %a
      call void @llvm.lifetime.start.p0(i64 4, ptr %p)
      call void @llvm.lifetime.end.p0(i64 4, ptr %a)
      ret void
    }`);
  t.deepEqual(
    instructionsOf(module, "f").map(({ op }) => op),
    ["alloca", "select", "ret"],
  );
});

test("the dead clean-up blocks that rustc leaves are accepted", (t) => {
  const module = read(`
    declare i32 @rust_eh_personality(...)
    define void @f() personality ptr @rust_eh_personality {
      ret void
    cleanup:
      resume { ptr, i32 } poison
    }`);
  t.is(instructionsOf(module, "f")[1].op, "unreachable");
});

test("a name with a leading \\01 is the same symbol as one without", (t) => {
  const module = read('declare void @f()\n@p = global ptr @f\ndefine void @"\\01f"() { ret void }');
  t.is(module.globals.get("p").initializer, module.functions()[0]);
});

test("blocks whose address is taken get distinct names", (t) => {
  const module = read(`
    define void @f() { br label %1  1: br label %block.1  block.1: ret void }
    @t = global [2 x ptr] [ptr blockaddress(@f, %1), ptr blockaddress(@f, %block.1)]`);
  const blocks = module.globals.get("t").initializer.elements.map(({ block }) => block);
  t.true(blocks.every((block) => block.addressTaken && block.name !== ""));
  t.not(blocks[0].name, blocks[1].name);
});

test("debug nodes can be read on request, and calls share prototypes", (t) => {
  const module = read(clangIr("int count;\nvoid g(int);\nvoid f(void) {\n  g(1);\n  g(2);\n  count++;\n}", m0, ["-g"]));
  const metadata = module.metadata.get("in.ll");
  const nodeOf = ({ origin }) => metadata.node(origin.debugNode);
  const [first, second] = instructionsOf(module, "f");
  t.is(first.detail.prototype, second.detail.prototype);
  t.is(nodeOf(second).name, "DILocation");
  t.deepEqual(nodeOf(second).fields.get("line"), { kind: "other", text: "5" });
  t.is(nodeOf(second).fields.get("scope").number, module.globals.get("f").origin.debugNode);
  t.deepEqual(nodeOf(module.globals.get("f")).fields.get("name"), { kind: "string", text: "f" });
  t.is(nodeOf(module.globals.get("count")).fields.get("expr").name, "DIExpression");
  t.is(metadata.node(metadata.named.get("llvm.dbg.cu")[0]).name, "DICompileUnit");
  t.is(module.flags.get("wchar_size"), 4);
});

test("size costs nothing, and length needs no stack", (t) => {
  t.is(read("@g = global [4000000000 x i8] zeroinitializer").variables()[0].initializer.kind, "zero");
  const count = 20_000;
  const numbers = Array.from({ length: count }, (_, number) => number);
  const types = numbers.map((number) => `%t${number} = type %t${number + 1}`);
  const blocks = numbers.map((number) => `b${number}: br label %b${number + 1}`);
  const module = read(`${types.join("\n")} %t${count} = type i8
    define %t0 @f() { ${blocks.join("\n")} b${count}: ret i8 0 }`);
  t.is(module.functions()[0].blocks.length, count + 1);
});

test("nesting up to the stated limit is accepted", (t) => {
  const type = (levels) => `${"{".repeat(levels)}i8${"}".repeat(levels)}`;
  let value = "i8 1";
  let sum = "1";
  for (let level = 1; level <= MAX_TYPE_NESTING; level++) {
    value = `${type(level)} {${value}}`;
    sum = `xor (i32 1, i32 ${sum})`;
  }
  const node = `${"!{".repeat(MAX_TYPE_NESTING)}${"}".repeat(MAX_TYPE_NESTING)}`;
  const module = read(`@a = global ${value}\n@b = global i32 ${sum}\n!0 = ${node}`);
  t.is(module.metadata.get("in.ll").node(0).items.length, 1);
  t.notThrows(() => read(printModule(module)));
});
