import { readFileSync } from "node:fs";
import test from "ava";
import { readElf } from "../../src/elf/read.js";
import { parseBoard } from "../../src/image/board.js";
import { compile } from "../../src/index.js";
import { packagePath } from "../../src/support/package-files.js";
import { m0, m3, m4, m7, m23, m33, runExecutable } from "../support/machines.js";
import { clangIr } from "../support/peers.js";
import { scratchFile, thimble, tool } from "../support/tools.js";

const helloPath = packagePath("docs/examples/hello.ll");
const hello = readFileSync(helloPath, "utf8");
const primes = "primes below 30:\n 2 3 5 7 11 13 17 19 23 29\n";
const custom = {
  cpu: "cortex-m0",
  flash: { origin: "0x08000000", size: "64K" },
  ram: { origin: 0x20000000, size: "8K" },
};

function runImage(source, machine, flags = []) {
  const { output } = compile(clangIr(source, machine, flags), { board: machine.board, verify: true });
  return runExecutable(scratchFile("image.elf", output), machine);
}

const namesIn = (elf) => readElf(elf, "image").symbols.map(({ name }) => name);

/** Each line depends on another service of the start-up code, the helpers or the linker. */
const everything = String.raw`
int puts(const char *), memcmp(const void *, const void *, unsigned);
unsigned strlen(const char *);
#define SHOW(condition) puts(condition ? #condition : "wrong")
volatile int data = 5, zeroed, order, interrupts, common;
_Thread_local volatile int local = 7, zeroed_local;
const char *volatile word = "thimble";
volatile long long wide = -10000000000;
__attribute__((section(".noinit"))) char stack_free[3];
__attribute__((constructor(300))) static void second(void) { order = order * 10 + 2; }
__attribute__((constructor)) static void third(void) { order = order * 10 + 3; }
__attribute__((constructor(200))) static void first(void) { order = order * 10 + 1; }
__attribute__((noinline)) int in_flash(int x) { return x + data; }
__attribute__((section(".ramfunc"), noinline)) int in_ram(int x) { return in_flash(x) * 2; }
__attribute__((section("table"), used)) static const int one = 1, two = 2;
extern const int __start_table[], __stop_table[];
__attribute__((weak)) void absent(void);
void SVC_Handler(void) { interrupts += 1; }
void IRQ3_Handler(void) { interrupts += 10; }
int main(void) {
  SHOW(data == 5 && !zeroed && !common);
  SHOW(local == 7 && !zeroed_local);
  SHOW(order == 123);
  SHOW(in_ram(data) == 20 && (unsigned)in_ram >= 0x20000000);
  SHOW(__stop_table - __start_table == 2 && !absent);
  SHOW(strlen(word) == 7 && memcmp(word, "thin", data - 1) < 0 && !memcmp(word, "thimbles", data));
  SHOW(wide / data == -2000000000 && (wide >> data) == -312500000);
  *(volatile unsigned *)0xe000e100 = *(volatile unsigned *)0xe000e200 = 1 << 3;
  __asm__ volatile("dsb\n isb\n svc 0");
  SHOW(interrupts == 11);
#ifdef __ARM_FP
  if ((float)data / 2 != 2.5f) return 1;
#endif
  return 42;
}`;

for (const machine of [m0, m3, m4, m7, m23, m33]) {
  test(`an image starts up and runs on ${machine.name}`, (t) => {
    const lines = [...everything.matchAll(/^ {2}SHOW\((.*)\);/gm)].map(([, condition]) => `${condition}\n`);
    t.deepEqual(runImage(everything, machine, ["-fcommon"]), { output: lines.join(""), status: 42 });
  });
}

test("run builds the example, or takes a finished binary, and passes on output and status", (t) => {
  const binary = scratchFile("hello.bin");
  t.is(
    thimble(["compile", helloPath, "--board", "microbit", "-o", binary], { env: { ...process.env, PATH: "" } }).status,
    0,
  );
  t.deepEqual(thimble(["run", binary, "--board", "microbit"]), { status: 0, stdout: primes, stderr: "" });
  t.deepEqual(thimble(["run", helloPath, "--board", "mps2-an386"]), { status: 0, stdout: primes, stderr: "" });
});

test("run ends a program at --timeout", (t) => {
  const input = scratchFile("loop.ll", "define i32 @main() {\n br label %loop\nloop:\n br label %loop\n}");
  t.like(thimble(["run", input, "--board", "microbit", "--timeout", "1"]), { status: 124 });
});

test("a fault exits with 128 plus the exception's number", (t) => {
  t.is(runImage("int main(void) { __builtin_trap(); }", m0).status, 131);
});

test("only the helpers that are used get linked", (t) => {
  const names = namesIn(compile(hello, { board: "microbit" }).output);
  t.true(names.includes("__aeabi_uidivmod"));
  t.false(names.includes("__aeabi_uldivmod") || names.includes("memcpy"));
});

test("the program's own helpers, handlers and vector table win", (t) => {
  const source = `
    void _exit(int); int puts(const char *); extern char __stack_top[];
    static int count; volatile int zero;
    int putchar(int c) { return count++; }
    int __aeabi_idiv0(int result) { return 50; }
    static void reset(void) { puts("abc"); _exit(count + 7u / zero); }
    __attribute__((section(".isr_vector"))) void *const table[] = {__stack_top, reset};`;
  t.deepEqual(runImage(source, m0), { output: "", status: 54 });
});

test("the binary, Intel HEX and UF2 files hold the ELF file's flash", (t) => {
  const source = clangIr('volatile char text[600] = "data"; int main(void) { return text[0]; }', m0);
  const file = (format) => Buffer.from(compile(source, { board: { ...custom, uf2Family: "rp2040" }, format }).output);
  const converted = (name, bytes, ...flags) => {
    const binary = scratchFile("converted.bin");
    tool("arm-none-eabi-objcopy", [...flags, "-O", "binary", scratchFile(name, bytes), binary]);
    return readFileSync(binary);
  };
  const [binary, hex, uf2] = [file("bin"), file("hex"), file("uf2")];
  t.deepEqual(converted("image.elf", file("elf")), binary);
  t.deepEqual(converted("image.hex", hex, "-I", "ihex"), binary);
  t.regex(hex.toString(), /^:020000040800F2\n/);
  t.is(uf2.length, Math.ceil(binary.length / 256) * 512);
  for (let block = 0; block * 512 < uf2.length; block++) {
    const header = Array.from({ length: 8 }, (_, at) => uf2.readUInt32LE(block * 512 + at * 4));
    t.deepEqual(header, [
      0x0a324655,
      0x9e5d5157,
      0x2000,
      0x08000000 + block * 256,
      256,
      block,
      uf2.length / 512,
      0xe48bff56,
    ]);
    const page = binary.subarray(block * 256, block * 256 + 256);
    t.deepEqual(uf2.subarray(block * 512 + 32, block * 512 + 32 + page.length), page);
  }
});

test("a board's interrupt names place handlers in the vector table", (t) => {
  const source = clangIr("volatile int seen; void UART_IRQHandler(void) { seen = 1; } int main(void) {}", m0);
  const elf = readElf(compile(source, { board: { ...custom, interrupts: [null, "UART_IRQHandler"] } }).output, "image");
  const [vectors, text] = elf.sections;
  const handler = elf.symbols.find(({ name }) => name === "UART_IRQHandler");
  t.is(vectors.sizeBytes, 18 * 4);
  t.is(Buffer.from(vectors.bytes).readUInt32LE(17 * 4), text.address + handler.value);
});

test("an overflow says by how much", (t) => {
  const source = clangIr("volatile char buffer[8000]; int main(void) { return buffer[0]; }", m0);
  const { flashBytes } = compile(source, { board: custom });
  const flash = (size) => ({ board: { ...custom, flash: { origin: 0, size } } });
  t.notThrows(() => compile(source, flash(flashBytes)));
  t.throws(() => compile(source, flash(flashBytes - 6)), { message: /overflows the flash .* by 6 bytes/ });
  t.throws(() => compile(source, { board: { ...custom, stack: "1K" } }), {
    message: /overflows the RAM .* by 832 bytes/,
  });
});

test("what needs a C library, or another processor, is refused", (t) => {
  const source = 'int printf(const char *, ...); int main(void) { printf("%d", 1); }';
  t.throws(() => runImage(source, m0), { message: /nothing defines 'printf'.*arm-none-eabi-gcc or ld.lld/s });
  t.throws(() => compile(clangIr("int main(void) {}", m4), { board: "microbit" }), {
    message: /cannot run code for cortex-m4/,
  });
});

test("a bad board file is refused with the cause", (t) => {
  const cases = [
    ["[]", /JSON object/],
    ['{\n "flash": 1,,\n}', /not valid JSON/],
    [JSON.stringify({ ...custom, rom: 1 }), /unknown key 'rom'/],
    [JSON.stringify({ ...custom, ram: undefined }), /'ram' must be an object/],
    [JSON.stringify({ ...custom, ram: { origin: 0, size: "lots" } }), /'ram.size' must be/],
    [JSON.stringify({ ...custom, ram: { origin: 0x08000400, size: 4 } }), /overlap/],
    [JSON.stringify({ ...custom, flash: { origin: 4, size: 4 } }), /multiple of 128/],
    [JSON.stringify({ ...custom, interrupts: ["a; .word 1"] }), /'interrupts' must be/],
  ] as const;
  for (const [text, message] of cases) t.throws(() => parseBoard("board.json", text), { message });
});
