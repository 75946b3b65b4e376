/** Each rule is tried on code that is transformed, under --force, as soon as the rule's cause is taken away. */
import test from "ava";
import { count, definition, forced } from "./support.js";

const DECLARATIONS = `
declare void @put(i32)
declare i32 @setjmp(ptr) returns_twice
declare ptr @llvm.returnaddress(i32)
declare i32 @llvm.arm.ldrex.p0(ptr)
declare i32 @next(i32, ptr)
`;
/** Found once in each copy that survives. */
const MARK = "12345";

function work(suffix: string, extra = "", constant = 7): string {
  return `%a${suffix} = mul i32 %x, ${MARK}
    %b${suffix} = xor i32 %a${suffix}, ${constant}
    ${extra}
    call void @put(i32 %b${suffix})
    %c${suffix} = lshr i32 %b${suffix}, 3
    %d${suffix} = sub i32 %c${suffix}, %x
    store i32 %d${suffix}, ptr %p`;
}

interface Shape {
  linkage?: string;
  suffix?: string;
  extra?: string;
  constant?: number;
  ending?: string;
}

function one(name: string, { linkage = "", suffix = "", extra, constant, ending = "ret i32 %d" }: Shape = {}): string {
  return `define ${linkage} i32 @${name}(i32 %x, ptr %p) ${suffix} {\n${work("", extra, constant)}\n${ending}\n}\n`;
}

const two = (first: Shape, second: Shape = first) => DECLARATIONS + one("f", first) + one("g", second);

function branch(suffix: string, extra = ""): string {
  return `${DECLARATIONS}define void @f(i1 %k, i32 %x, ptr %p) ${suffix} {
    br i1 %k, label %one, label %two
  one: ${work("1", extra.replace("%r", "%r1"))}
    ret void
  two: ${work("2", extra.replace("%r", "%r2"), 9)}
    ret void
  }`;
}

/** The module after merging identical functions, a family and a pair, and after extraction. */
function sharedTexts(shape: Shape, second: Shape): string[] {
  return [
    forced(two(shape, second), "merge-functions", { disable: ["merge-families", "merge-pairs"] }),
    forced(two(shape, { ...second, constant: 9 }), "merge-functions", { disable: ["merge-pairs"] }),
    forced(two(shape, { ...second, constant: 9 }), "merge-functions", { disable: ["merge-families"] }),
    forced(two(shape, second), "extract"),
  ];
}

function copiesLeft(shape: Shape, second = shape, mark = MARK): number[] {
  return sharedTexts(shape, second).map((text) => count(text, mark));
}

/** Those of the one function that holds the mark. */
function attributesOfShared(text: string): string {
  const holders = text.split(/^(?=define )/m).filter((part) => part.includes(MARK));
  const group = holders.length === 1 ? /^define .* (#\d+)/.exec(holders[0])?.[1] : undefined;
  return text.split("\n").find((line) => line.startsWith(`attributes ${group} `)) ?? "";
}

test("with no rule in the way, one copy is left", (t) => {
  t.deepEqual(copiesLeft({}), [1, 1, 1, 1]);
  t.is(count(forced(branch(""), "fuse-branches"), MARK), 1);
});

const untouchable: Record<string, Shape> = {
  weak: { linkage: "weak" },
  hot: { suffix: "hot" },
  optnone: { suffix: "noinline optnone" },
  "a returns_twice callee": { extra: "%r = call i32 @setjmp(ptr %p)" },
  returnaddress: { extra: "%r = call ptr @llvm.returnaddress(i32 0)" },
  "an exclusive load": { extra: "%r = call i32 @llvm.arm.ldrex.p0(ptr elementtype(i32) %p)" },
  musttail: { ending: "%r = musttail call i32 @next(i32 %d, ptr %p)\nret i32 %r" },
};
for (const [name, shape] of Object.entries(untouchable)) {
  test(`${name}: the function keeps its code`, (t) => {
    t.deepEqual(copiesLeft(shape), [2, 2, 2, 2]);
    if (shape.suffix || shape.extra)
      t.is(count(forced(branch(shape.suffix ?? "", shape.extra), "fuse-branches"), MARK), 2);
  });
}

for (const [mark, extra] of [
  ["asm sideeffect", 'call void asm sideeffect "nop", ""()'],
  ["@put(i32 77)", "call void @put(i32 77) nomerge"],
]) {
  test(`${extra} is never shared`, (t) => {
    t.deepEqual(copiesLeft({ extra }, { extra }, mark), [2, 2, 2, 2]);
    t.is(count(forced(branch("", extra), "fuse-branches"), mark), 2);
  });
}

test("nooutline stops extraction, and an interrupt handler is never merged", (t) => {
  t.is(copiesLeft({ suffix: '"nooutline"' })[3], 2);
  t.deepEqual(copiesLeft({ suffix: '"interrupt"' }).slice(0, 3), [2, 2, 2]);
});

test("code is shared only within one section, and stays there", (t) => {
  const ram = { suffix: 'section ".ram"' };
  t.deepEqual(copiesLeft(ram, {}), [2, 2, 2, 2]);
  for (const pass of ["merge-functions", "extract"]) {
    const text = forced(two(ram, { ...ram, constant: 9 }), pass);
    t.is(count(text, MARK), 1);
    t.is(count(text, 'section ".ram"'), count(text, "define "));
  }
});

test("a function whose address matters keeps its own, as a thunk; one whose does not becomes an alias", (t) => {
  t.regex(definition(forced(two({}), "merge-functions"), "g"), /tail call i32 @f\(/);
  t.regex(forced(two({ suffix: "unnamed_addr" }), "merge-functions"), /@g = .*alias .*@f/);
  const table = "@table = constant [2 x ptr] [ptr @f, ptr @g]\n";
  t.regex(forced(table + two({ linkage: "internal" }), "merge-functions"), /\[ptr @f, ptr @g\]/);
  t.regex(
    forced(table + two({ linkage: "internal", suffix: "unnamed_addr" }), "merge-functions"),
    /\[ptr @f, ptr @f\]/,
  );
});

test("a function that assembly or llvm.used names keeps its symbol", (t) => {
  const local = two({ linkage: "internal", suffix: "unnamed_addr" });
  t.notRegex(forced(local, "merge-functions"), /@g\b/);
  t.regex(forced(`module asm "bl g"\n${local}`, "merge-functions"), /@g = internal .*alias/);
  const used = '@llvm.used = appending global [1 x ptr] [ptr @g], section "llvm.metadata"\n';
  t.regex(forced(used + local, "merge-functions"), /@g = internal .*alias/);
});

test("the body of comdat functions is kept outside both comdats", (t) => {
  const text = forced(
    `$f = comdat any\n$g = comdat any\n${two({ linkage: "weak_odr", suffix: "comdat" })}`,
    "merge-functions",
  );
  t.regex(definition(text, "f.merged"), /^define internal (?!.*comdat)/);
  for (const name of ["f", "g"]) t.regex(definition(text, name), /^define weak_odr .*comdat.*@f\.merged/s);
});

test("nothing outside a comdat comes to name its interior", (t) => {
  const shape = { linkage: "weak_odr", suffix: "comdat($f)", extra: "store i32 %x, ptr @inner" };
  const module = `$f = comdat any\n@inner = internal global i32 0, comdat($f)\n${two(shape)}`;
  for (const pass of ["merge-functions", "extract"]) {
    for (const name of ["f", "g"]) t.regex(definition(forced(module, pass), name), /@inner/);
  }
});

test("a volatile access is never one with a plain access, or with one of another width", (t) => {
  const pair = (first: string, second: string) => forced(two({ extra: first }, { extra: second }), "merge-functions");
  const word = "%r = load volatile i32, ptr %p";
  t.is(count(pair(word, "%r = load volatile i16, ptr %p"), "load volatile"), 2);
  const stores = pair("store volatile i32 1, ptr %p", "store i32 1, ptr %p");
  t.deepEqual([count(stores, "store volatile i32 1"), count(stores, "store i32 1")], [1, 1]);
  t.is(count(pair(word, word), "load volatile"), 1);
});

test("what only one side did stays behind a test", (t) => {
  const text = forced(two({ extra: "%r = udiv i32 1, %x\nstore i32 %r, ptr %p" }, {}), "merge-functions");
  const blocks = definition(text, "f.merged").split(/^\S+:.*$/m);
  const guarded = blocks.findIndex((block) => block.includes("udiv"));
  t.is(count(text, MARK), 1);
  t.true(guarded > blocks.findIndex((block) => block.includes("br i1")));
  t.notRegex(blocks[guarded], /mul|@put/);
});

test("merged instructions promise only what both did", (t) => {
  const promising = { extra: "%r = add nuw nsw i32 %x, 5\ncall void @put(i32 noundef %r)" };
  const plain = { extra: "%r = add nsw i32 %x, 5\ncall void @put(i32 %r)" };
  for (const pass of ["merge-functions", "extract"]) {
    const text = forced(two(promising, plain), pass);
    t.is(count(text, "add nsw"), 1);
    t.notRegex(text, /nuw|noundef/);
  }
});

test("no call inside a recursive cycle moves into a helper", (t) => {
  const calling = (callee: string) => ({ extra: `%r = call i32 @${callee}(i32 %b, ptr %p)` });
  const leaf = "define i32 @leaf(i32 %x, ptr %p) {\nret i32 %x\n}\n";
  const helpers = (text: string) =>
    text
      .split(/^(?=define )/m)
      .filter((part) => part.startsWith("define internal"))
      .join();
  t.regex(helpers(forced(leaf + two(calling("leaf")), "extract")), /@leaf/);
  const cycle = `define i32 @both(i32 %x, ptr %p) {\n%r = call i32 @f(i32 %x, ptr %p)\n%s = call i32 @g(i32 1, ptr %p)\nret i32 %s\n}\n`;
  t.notRegex(helpers(forced(cycle + two(calling("both")), "extract")), /@both/);
});

test("a call path gains one level at most", (t) => {
  const level = (name: string, callee: string, op: string) => {
    const step = (at: number) =>
      `%a${at} = ${op} i32 %x, %y\n%b${at} = ${op} i32 %a${at}, 99\ncall void @${callee}(i32 %b${at}, i32 %y)`;
    return `define void @${name}(i32 %x, i32 %y) {\n${step(1)}\ncall void asm sideeffect "", ""()\n${step(2)}\nret void\n}\n`;
  };
  const text = forced(
    `define void @c(i32 %x, i32 %y) {\nret void\n}\n${level("b", "c", "mul")}${level("a", "b", "xor")}`,
    "extract",
  );
  const isWrapped = [
    ["a", "b"],
    ["b", "c"],
  ].map(([caller, callee]) => !definition(text, caller).includes(`@${callee}(`));
  t.deepEqual(isWrapped.toSorted(), [false, true]);
});

test("functions whose stack objects differ much in size stay apart", (t) => {
  const withObject = (bytes: number) => ({ extra: `%r = alloca [${bytes} x i8]\n%s = call i32 @next(i32 0, ptr %r)` });
  t.is(count(forced(two(withObject(8), withObject(16)), "merge-functions"), MARK), 1);
  t.is(count(forced(two(withObject(8), withObject(400)), "merge-functions"), MARK), 2);
});

test("a function is not merged with one that it calls", (t) => {
  t.is(count(forced(two({ extra: "%r = call i32 @g(i32 %b, ptr %p)" }, {}), "merge-functions"), MARK), 2);
});

test("a function with no floating point is not merged with one that uses the FPU", (t) => {
  const text = two({ extra: "%r = sitofp i32 %x to float\nstore float %r, ptr %p" }, {});
  t.is(count(forced(text, "merge-functions", { cpu: "cortex-m0" }), MARK), 1);
  t.is(count(forced(text, "merge-functions", { cpu: "cortex-m4", floatAbi: "hard" }), MARK), 2);
});

test("a call to a weak function that may be missing stays direct", (t) => {
  const merged = (linkage: string) =>
    forced(
      `declare ${linkage} void @one()\ndeclare ${linkage} void @other()\n` +
        two({ extra: "call void @one()" }, { extra: "call void @other()" }),
      "merge-functions",
    );
  t.regex(merged(""), /call void %/);
  t.notRegex(merged("extern_weak"), /call void %/);
});

test("a function that takes over another's address is as well aligned", (t) => {
  const text = forced(two({ suffix: "unnamed_addr" }, { suffix: "unnamed_addr align 4" }), "merge-functions");
  t.regex(text, /@g = .*alias .*@f/);
  t.regex(definition(text, "f"), /^define .* align 4/);
});

for (const [restriction, absent] of [
  ["noinline", ""],
  ['"nooutline"', ""],
  ['"disable-tail-calls"="true"', '"disable-tail-calls"="false"'],
  ['"no-jump-tables"="true"', ""],
]) {
  test(`${restriction} on either function holds for the code that they share`, (t) => {
    const shapes = [{ suffix: restriction }, { suffix: absent }];
    for (const [first, second] of [shapes, shapes.toReversed()]) {
      const texts = sharedTexts(first, second).slice(0, restriction === '"nooutline"' ? 3 : 4);
      for (const text of texts) t.true(attributesOfShared(text).includes(restriction), text);
    }
  });
}

test("strictfp code is merged only with its like, and stays strictfp", (t) => {
  const strict = { suffix: "strictfp" };
  t.deepEqual(copiesLeft(strict, {}).slice(0, 3), [2, 2, 2]);
  for (const text of sharedTexts(strict, strict)) t.regex(attributesOfShared(text), /strictfp/);
});

const withFpu = { cpu: "cortex-m4", floatAbi: "hard" } as const;

test("an arm with no floating point is not fused with one that uses the FPU, unless the FPU is known to be on", (t) => {
  const text = branch("", "; %r").replace("; %r1", "%r = sitofp i32 %x to float\nstore float %r, ptr %p");
  const known = text.replace("br i1 %k", "%v = load float, ptr %p\n%less = fcmp olt float %v, 1.0\nbr i1 %less");
  t.is(count(forced(text, "fuse-branches", { cpu: "cortex-m0" }), MARK), 1);
  t.is(count(forced(text, "fuse-branches", withFpu), MARK), 2);
  t.is(count(forced(known, "fuse-branches", withFpu), MARK), 1);
});

test("fusion chooses between floats only after what may turn the FPU on, and keeps words out of it", (t) => {
  const both = "store volatile i32 15728640, ptr %p\n; %r\nstore float 9.0, ptr %p";
  const arms = (first: string, second: string) =>
    forced(branch("", both).replace("; %r1", first).replace("; %r2", second), "fuse-branches", withFpu);
  const chosen = arms("store float 1.5, ptr %p", "store float 2.5, ptr %p");
  t.is(count(chosen, "store volatile"), 1);
  t.notRegex(chosen, /(select|phi) .*float[\s\S]*store volatile/);
  t.regex(arms("store float 1.5, ptr %p", "store i32 4242, ptr %p"), /store i32 4242/);
});

const exclusiveLoad = '%old = call i32 asm sideeffect "ldrex $0, [$1]", "=r,r"(ptr %p)';
const exclusiveUpdate = `${exclusiveLoad}
  %kept = and i32 %old, -65536
  %new = or i32 %kept, 54321
  %failed = call i32 asm sideeffect "strex $0, $2, [$1]", "=&r,r,r"(ptr %p, i32 %new)`;

test("an exclusive load with no store close behind keeps its function whole", (t) => {
  t.deepEqual(copiesLeft({ extra: exclusiveLoad }), [2, 2, 2, 2]);
});

test("the code round a short exclusive update is shared, and the update stays in one piece", (t) => {
  const arms = ["1", "2"].map((suffix) => exclusiveUpdate.replace(/%(old|kept|new|failed)/g, `$&${suffix}`));
  const fused = forced(
    branch("", "UPDATE").replace(/UPDATE/g, () => arms.shift()),
    "fuse-branches",
  );
  const extracted = forced(two({ extra: exclusiveUpdate }), "extract");
  t.is(count(fused, MARK), 1);
  t.regex(extracted, /define internal/);
  for (const text of [fused, extracted])
    t.is(text.match(/ldrex.*\n.* = and .*\n.* = or .*54321\n.*strex/g)?.length, 2, text);
});
