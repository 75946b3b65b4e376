/** Reduced programs that once went wrong. */
import test from "ava";
import { m0, m4 } from "../support/machines.js";
import { compileText, functionCode, runProgram } from "../support/programs.js";

test("a far tail call on Armv6-M does not undo the callee's write to a reserved register", (t) => {
  const program = `
    define void @set() noinline section ".text.far" "target-features"="+reserve-r7" {
      call void asm sideeffect "movs r7, #42", "~{cc}"()
      ret void
    }
    define void @pass() noinline {
      tail call void @set()
      ret void
    }
    define i32 @main() {
      call void asm sideeffect "movs r7, #1", "~{cc}"()
      call void @pass()
      %r = call i32 asm sideeffect "mov $0, r7", "=l"()
      ret i32 %r
    }`;
  t.is(runProgram(program, m0).status, 42);
});

test("a load from a comdat's constant does not become a reference to what is local to that comdat", (t) => {
  const { module } = compileText(
    `$table = comdat any
    @text = internal constant i32 7, comdat($table)
    @table = linkonce_odr constant ptr @text, comdat
    define ptr @f() {
      %p = load ptr, ptr @table
      ret ptr %p
    }`,
    m0,
  );
  t.is(module.globals.get("f").blocks[0].first.op, "load");
});

test("the checker of calls knows that a base which is stepped and stepped back is kept", (t) => {
  const program = `
    define internal void @fill(i32 %a, i32 %b, i32 %c, ptr %p) noinline minsize {
      ${["%a", "%b", "%c"].map((value, at) => `%p${at} = getelementptr i32, ptr %p, i32 ${at}\nstore i32 ${value}, ptr %p${at}`).join("\n")}
      ret void
    }
    define i32 @f(i32 %a, i32 %b, i32 %c, ptr %p) minsize {
      call void @fill(i32 %a, i32 %b, i32 %c, ptr %p)
      %r = load i32, ptr %p
      ret i32 %r
    }`;
  t.regex(functionCode(program, "fill", m0).listing, /stm (r\d)!.*\nsubs \1, #12/);
});

test("shared code keeps the order of accesses that are volatile in only some of its uses", (t) => {
  const copy = (name, kind, order, constants) => `
    define void @${name}(ptr %p) minsize {
      %a.at = getelementptr i32, ptr %p, i32 1
      %b.at = getelementptr i32, ptr %p, i32 3
      call void @${name}.first()
      ${constants.map((value) => `store volatile i8 ${value}, ptr %p`).join("\n")}
      ${order.map((each) => `%${each} = load ${kind} i32, ptr %${each}.at`).join("\n")}
      call void @use(i32 %a, i32 %b)
      ${constants.map((value) => `store volatile i16 ${value}, ptr %p`).join("\n")}
      call void @${name}.last(ptr %p)
      ret void
    }
    declare void @${name}.first()
    declare void @${name}.last(ptr)`;
  const program = [
    "declare void @use(i32, i32)",
    copy("plain", "", ["a", "b"], [1, 5, 2, 9]),
    copy("device", "volatile", ["a", "b"], [1, 5, 2, 9]),
    copy("reversed", "volatile", ["b", "a"], []),
  ].join("\n");
  const { listing } = functionCode(program, "outlined.0", m0, { disable: ["merge-functions", "extract", "reroll"] });
  t.regex(listing, /ldr r0, \[r4, #4\]\nldr r1, \[r4, #12\]/);
});

test("a frozen value stays within its width, though the promise that made it was broken", (t) => {
  const program = `
    @byte = global i8 255
    define i32 @main() {
      %a = load volatile i8, ptr @byte
      %b = load volatile i8, ptr @byte
      %union = or disjoint i8 %a, %b
      %frozen = freeze i8 %union
      %word = zext i8 %frozen to i32
      %copy = call i32 asm "", "=r,0"(i32 %word)
      %beyond = lshr i32 %copy, 8
      ret i32 %beyond
    }`;
  t.is(runProgram(program, m0).status, 0);
});

test("a frozen value is the same at every use, though it is undefined on one path", (t) => {
  const program = `
    @flag = global i1 false
    define i32 @main() {
    entry:
      %c = load volatile i1, ptr @flag
      br i1 %c, label %set, label %join
    set:
      %x = load volatile i32, ptr @flag
      br label %join
    join:
      %value = phi i32 [undef, %entry], [%x, %set]
      %frozen = freeze i32 %value
      br i1 %c, label %other, label %use
    use:
      %first = call i32 asm sideeffect "mov $0, $1; adds $1, #1", "=&{r1},{r0},~{r0},~{cc}"(i32 %frozen)
      %second = call i32 asm sideeffect "mov $0, $1", "={r2},{r0}"(i32 %frozen)
      %difference = sub i32 %second, %first
      ret i32 %difference
    other:
      ret i32 %frozen
    }`;
  t.is(runProgram(program, m0).status, 0);
});

test("arithmetic that both arms do is not hoisted above the store that turns the FPU on", (t) => {
  const program = `
    declare void @first(float)
    declare void @second(float)
    define void @f(i1 %isOn, float %a, ptr %control) minsize {
      br i1 %isOn, label %on, label %off
    on:
      %x = fmul float %a, %a
      call void @first(float %x)
      ret void
    off:
      store volatile i32 15728640, ptr %control
      %y = fmul float %a, %a
      call void @second(float %y)
      ret void
    }`;
  t.is(functionCode(program, "f", m4).listing.match(/vmul/g).length, 2);
});

test("a helper with seven arguments takes none in a reserved register", (t) => {
  const names = [..."abcdefg"].map((name) => `%${name}`);
  const program = `
    @port = global i32 0
    define internal void @helper(${names.map((name) => `i32 ${name}`)}) noinline "thimble-more-registers" {
      ${names.map((name) => `store volatile i32 ${name}, ptr @port`).join("\n")}
      ret void
    }
    define i32 @main() "target-features"="+reserve-r6" {
      call void asm sideeffect "movs r6, #35", "~{cc}"()
      call void @helper(${names.map((_, at) => `i32 ${at + 1}`)}) "thimble-more-registers"
      %kept = call i32 asm sideeffect "mov $0, r6", "=l"()
      %last = load volatile i32, ptr @port
      %sum = add i32 %kept, %last
      ret i32 %sum
    }`;
  t.is(runProgram(program, m0, { disable: ["propagate", "reroll"] }).status, 42);
});
