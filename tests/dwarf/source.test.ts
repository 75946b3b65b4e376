/** Lines, functions and variables, as gdb sees them. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { SectionFlag } from "../../src/elf/constants.js";
import { printAssembly } from "../../src/layout/print.js";
import { linkers, Project } from "../cc/project.js";
import { m0, m4 } from "../support/machines.js";
import { compileText, irOf, thimbleObject } from "../support/programs.js";
import { scratchFile, thimble, tool } from "../support/tools.js";
import { complaintsAbout, debug, debuggable, framesIn, lineOf, valuesIn } from "./debugger.js";

const source = `
  enum mode { OFF, ON = 5, BROKEN = -1 };
  typedef struct node { struct node *next; const char name[6]; } node_t;
  struct state {
    enum mode mode; unsigned ready : 1; int level : 5; short grid[2][2];
    union { float real; unsigned bits; }; long long wide; int (*action)(int); node_t *head;
  };
  int twice(int value);
  node_t first = { &first, "first" };
  struct state state = { ON, 1, -3, { { 1, 2 }, { 3, 4 } }, { 1.5f }, -5000000000, twice, &first };
  volatile int in = 2, out;
  int count, shadowed = 7;
  char flag;
  static const int squares[] = { 0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121 };
  static const int limit = 42;
  __attribute__((noinline)) int twice(int value) {
    static int calls = 10;
    int shadowed = value + calls++;
    out = shadowed; // in twice
    return value * 2;
  }
  static inline __attribute__((always_inline)) void inner(void) {
    out = twice(in) + 1; // in inner
  }
  int main(void) {
    count += in; flag += in; state.level += in;
    out = squares[in] + limit;
    inner(); // in main
    return count + flag;
  }`;
const at = (text) => lineOf(source, text);

for (const [machine, level] of [
  [m0, "-Oz"],
  [m4, "-O2"],
  [m0, "-O0"],
] as const) {
  test(`gdb breaks at a line, and prints frames and globals (${machine.name}, ${level})`, (t) => {
    const executable = debuggable(source, machine, { clangFlags: [level] });
    t.deepEqual(complaintsAbout(executable), []);
    const prints = ["state", "*state.head->next", "count", "flag", "calls", "shadowed", "::shadowed", "value", "limit"];
    const commands = [
      "break main",
      "continue",
      "bt",
      `break ${at("in twice")}`,
      "continue",
      "bt",
      "set print address off",
    ];
    const output = debug(executable, machine, [...commands, ...prints.map((each) => `print ${each}`)]);
    const stack = [`twice:${at("in twice")}`, `inner:${at("in inner")}`, `main:${at("in main")}`];
    t.deepEqual(framesIn(output), [`main:${at("count += in")}`, ...stack], output);
    t.deepEqual(valuesIn(output), [
      "{mode = ON, ready = 1, level = -1, grid = {{1, 2}, {3, 4}}, {real = 1.5, bits = 1069547520}, wide = -5000000000, action = <twice>, head = <first>}",
      '{next = <first>, name = "first"}',
      ...["2", "2 '\\002'", "11", "<optimized out>", "7", "<optimized out>", "42"],
    ]);
  });
}

test("variables that are joined or split are found, and a repacked table is not misread", (t) => {
  const text = `${source.replace("return count", "pair.low += in; pair.high = in; return pair.low + count")}`.replace(
    "char flag;",
    "char flag; static struct { int low, unused[9], high; } pair = { 3 };",
  );
  // Without LLVM's passes, so that the changes are thimble's.
  const options = { clangFlags: ["-g", "-Xclang", "-disable-llvm-passes"], exports: ["main"] };
  const { module } = compileText(text, m0, options);
  t.is(module.globals.get("in")?.kind, "alias");
  t.true(module.globals.has("pair.0"));
  const prints = ["in", "pair.low", "pair.high", "squares[3]"].map((each) => `print ${each}`);
  const output = debug(debuggable(text, m0, options), m0, ["break twice", "continue", ...prints]);
  t.deepEqual(valuesIn(output), ["2", "3", "<optimized out>", "<optimized out>"], output);
});

test("a variable that LLVM has split or made a flag is found, and a removed global reads as optimised out", (t) => {
  const text = `
    static struct { int low, unused[3], high; } pair = { 3, { 0 }, 4 };
    static int mode = 5;
    int unread, table[] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 };
    volatile int in;
    int main(void) { unread = 1; if (in) mode = 9; return pair.low++ + pair.high++ + mode + table[in]; }`;
  const prints = ["pair.low", "pair.high", "mode", "unread", "table[1]"].map((each) => `print ${each}`);
  const output = debug(debuggable(text, m0, { exports: ["main"] }), m0, ["break main", "continue", ...prints]);
  t.deepEqual(valuesIn(output), ["3", "4", "5", "<optimized out>", "<optimized out>"], output);
});

test("C++ names and classes", (t) => {
  const text = `
    namespace hardware {
      struct Base { int id = 1; };
      enum class Speed : unsigned char { slow, fast };
      class Port : public Base { public: Speed speed = Speed::fast; static int total; int *level = &total; void set(int); };
      int Port::total = 9;
      Port port;
      __attribute__((noinline)) void Port::set(int value) { id = value; }
    }
    int main() { hardware::port.set(4); return hardware::port.id; }`;
  const executable = debuggable(text, m4, { clangFlags: ["-x", "c++"] });
  t.deepEqual(complaintsAbout(executable), []);
  const prints = ["set print address off", "print hardware::port", "print hardware::Port::total"];
  const output = debug(executable, m4, ["break hardware::Port::set", "continue", "bt", ...prints]);
  t.deepEqual(framesIn(output), ["hardware::Port::set:8", "main:10"], output);
  t.deepEqual(
    valuesIn(output),
    ["{<hardware::Base> = {id = 1}, speed = hardware::Speed::fast, level = <hardware::Port::total>}", "9"],
    output,
  );
});

test("-g changes no loaded byte, and without it there are no debug sections", (t) => {
  const loaded = ({ object }) =>
    object.sections
      .filter(({ flags }) => flags & SectionFlag.alloc)
      .map(({ name, bytes, relocations }) => [
        name,
        bytes,
        relocations.map((each) => [each.offsetBytes, each.symbol.name]),
      ]);
  for (const machine of [m0, m4]) {
    for (const options of [{}, { exports: ["main"] }, { functionSections: true }]) {
      const plain = compileText(source, machine, options);
      t.deepEqual(loaded(compileText(source, machine, { ...options, clangFlags: ["-g"] })), loaded(plain));
      t.false(plain.object.sections.some(({ name }) => name.startsWith(".debug")));
    }
  }
});

test("assembly output carries the same information", (t) => {
  const { object, target } = compileText(source, m4, { clangFlags: ["-g"] });
  const assembled = scratchFile("assembled.o");
  tool("arm-none-eabi-as", [scratchFile("code.s", printAssembly(object, target)), "-o", assembled]);
  const dump = (path) => {
    const linked = scratchFile("linked.elf");
    tool("ld.lld", [path, "--entry=main", "-o", linked]);
    return tool("llvm-dwarfdump", ["--debug-info", "--debug-line", "--debug-frame", linked]).replace(/.*/, "");
  };
  t.is(dump(assembled), dump(thimbleObject(source, m4, { clangFlags: ["-g"] })));
});

test("metadata that refers to itself does not hang the compiler", (t) => {
  const ir = irOf(source, m0, { clangFlags: ["-g"] })
    .replace(/^(!\d+)( = .*DW_TAG_typedef.*baseType: )!\d+/m, "$1$2$1")
    .replace(/^(!\d+)( = .*DILocation.*scope: )!\d+/m, "$1$2$1, inlinedAt: $1");
  t.true(compileText(ir, m0).object.sections.some(({ name }) => name === ".debug_info"));
});

const mix = (name, step) => `
  __attribute__((noinline)) void ${name}(volatile int *p) {
    p[0] = ${step};
    p[1] = p[2] ^ p[3]; p[2] = p[4] + p[5]; p[3] = p[6] - p[7]; p[4] = p[1] | p[2]; // shared by ${name}
    p[${step}] = note(${step});
  }`;
const files = {
  "main.c": `struct totals { int sum; char tag[4]; } totals = { 1, "abc" };
    void work(volatile int *p); volatile int words[8];
    int main(void) {
      totals.sum += words[0] + 4;
      work(words); // calls work
      return totals.sum + totals.tag[words[0]];
    }`,
  "work.c": `extern volatile int words[8];
    __attribute__((noinline)) static int note(int step) { return words[step] + 1; }
    ${[1, 2, 3].map((step) => mix(`mix${step}`, step)).join("")}
    void work(volatile int *p) {
      mix1(p); // first
      mix2(p); mix3(p);
    }`,
};
const disabled = "merge-functions,extract";

function checkFirmware(t, executable) {
  t.deepEqual(complaintsAbout(executable), []);
  const stop = `break work.c:${lineOf(files["work.c"], "shared by mix1")}`;
  const output = debug(executable, m0, [stop, "continue", "stepi", "bt", "print totals", "print (int *) 0"]);
  t.notRegex(output, /in address map/);
  const [innermost, ...callers] = framesIn(output);
  t.regex(innermost, /^outlined/, output);
  const expected = [
    ["mix1", "work.c", "p[0] = 1"],
    ["work", "work.c", "// first"],
    ["main", "main.c", "calls work"],
  ];
  t.deepEqual(
    callers,
    expected.map(([name, file, text]) => `${name}:${lineOf(files[file], text)}`),
    output,
  );
  t.is(valuesIn(output)[0], '{sum = 5, tag = "abc"}');
}

for (const [linker, flags] of Object.entries(linkers)) {
  test(`thimble cc -g with ${linker}: a line, a backtrace from outlined code, and a global struct`, (t) => {
    const project = new Project(files);
    const image = (...debugFlags) => {
      // libgcc's own debug information does not pass the verifier.
      project.link(...debugFlags, "--small-runtime", `--disable=${disabled}`, "main.c", "work.c", ...flags);
      project.tool("arm-none-eabi-objcopy", "-O", "binary", "out.elf", "out.bin");
      return readFileSync(join(project.folder, "out.bin"));
    };
    t.deepEqual(image(), image("-g"));
    checkFirmware(t, join(project.folder, "out.elf"));
  });
}

test("thimble compile makes an image for a board that can be debugged", (t) => {
  const { folder } = new Project(files);
  const words = [
    "compile",
    "main.c",
    "work.c",
    "--board",
    "microbit",
    "--disable",
    disabled,
    "-o",
    "out.elf",
    "--",
    "-g",
  ];
  t.like(thimble(words, { cwd: folder }), { status: 0, stderr: "" });
  checkFirmware(t, join(folder, "out.elf"));
});
