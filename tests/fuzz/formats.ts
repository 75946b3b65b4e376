/** Each format that thimble reads: small seeds, and everything that is then done with an input. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { cargoOf, withCargo } from "../../src/cc/carrier.js";
import { bitcodeTriple } from "../../src/driver/bitcode.js";
import { build } from "../../src/driver/build.js";
import { readElf } from "../../src/elf/read.js";
import { readObjects } from "../../src/elf/read-archive.js";
import { writeElf } from "../../src/elf/write.js";
import { writeArchive } from "../../src/elf/write-archive.js";
import { builtInBoard, parseBoard } from "../../src/image/board.js";
import {
  assemble,
  compile,
  InputError,
  listing,
  size,
  sizeCheck,
  sizeUpdate,
  stackDepth,
  thinCompile,
  thinLink,
  UsageError,
} from "../../src/index.js";
import { printModule } from "../../src/ir/print/print.js";
import { packagePath } from "../../src/support/package-files.js";
import { planFormat } from "../../src/thin/plan.js";
import { summaryFormat } from "../../src/thin/summary.js";
import { samples } from "../asm/samples.js";
import { Dice } from "../generator/dice.js";
import { caseNames, goldenFolder, INPUT } from "../golden/cases.js";
import { everything, read } from "../ir/samples.js";
import { objectOf } from "../report/size-programs.js";
import { m0, m4 } from "../support/machines.js";
import { clangIr, clangObject, gccObject } from "../support/peers.js";
import { scratchFile, tool } from "../support/tools.js";
import { modulesOf, summariesOf, summingLoop } from "../thin/support.js";
import { mutateBytes, TextMutator } from "./mutate.js";

export interface Format {
  make(dice: Dice): string | Buffer;
  /** The later stages cost more than the parser, so `dice` gives them to some inputs only. */
  use(input, dice: Dice): void;
}

const SMALL_SEED_BYTES = 1600;
const source = `struct pair { int a; char b[2]; } kept = {1}; int room[2];
  int main(void) { switch (kept.a) { case 1: return room[1]; case 2: return 70000; case 3: kept.a++; case 4: return kept.b[1]; } return 0; }`;

function textFormat(seeds: readonly string[], use: Format["use"]): Format {
  const mutator = new TextMutator(seeds);
  return { make: (dice) => mutator.make(dice), use };
}

function binaryFormat(seeds: readonly Uint8Array[], use: Format["use"]): Format {
  return { make: (dice) => mutateBytes(dice.pick(seeds), dice), use };
}

function ir(): Format {
  const [declarations, ...functions] = everything.replace(/^@label.*| #\d/gm, "").split(/^(?=define|attributes)/m);
  const needed = declarations.match(/^(declare|@outside).*\n/gm).join("");
  const goldens = caseNames().map((name) => readFileSync(join(goldenFolder, name, INPUT), "utf8"));
  const seeds = [
    everything,
    declarations,
    ...functions.slice(0, 3).map((text) => needed + text),
    ...goldens.map((text) => text.replace(/^;.*\n/gm, "")).filter((text) => text.length < SMALL_SEED_BYTES),
    ...Array(2).fill(
      clangIr(source, m4, ["-g", "-fdebug-compilation-dir=."]).replace(/"target-features"="[^"]*"/g, ""),
    ),
  ];
  return textFormat(seeds, (text, dice) => {
    const printed = printModule(read(text));
    if (!accepts(() => read(printed))) throw new Error("what was printed cannot be read");
    if (dice.oneIn(text.includes("!dbg") ? 2 : 10))
      compile(text, { cpu: dice.pick(["cortex-m0", "cortex-m4"]), effort: "quick" });
  });
}

function assembly(): Format {
  const frames = `.file 1 "a.c"; .cfi_sections .debug_frame; .thumb; f: .cfi_startproc; .loc 1 2 3; push {r4, lr}
    .cfi_def_cfa_offset 8; .cfi_offset 14, -4; .cfi_remember_state; .loc 1 4 0 is_stmt 0; pop {r4, pc}; .cfi_endproc\n`;
  const seeds = [
    ...Object.values(samples),
    frames,
    readFileSync(packagePath("targets/runtime/macros.s"), "utf8") +
      readFileSync(packagePath("targets/runtime/memory.s"), "utf8"),
  ];
  return textFormat(seeds, (text) => assemble(text, { cpu: "cortex-m4", floatAbi: "hard" }));
}

function report(bytes: Buffer, dice: Dice): void {
  const input = { name: "input", bytes };
  dice.pick([
    () => sizeUpdate([input]),
    () => stackDepth(input),
    () => listing(input),
    () => listing(input, { assembly: true }),
  ])();
}

function elf(): Format {
  const paths = [gccObject(source, m0), clangObject(source, m4, ["-funwind-tables"])];
  const executable = scratchFile("a.elf");
  tool("ld.lld", ["-N", "-e", "main", clangObject(source, m0, ["-gline-tables-only"]), "-o", executable]);
  const own = readElf(objectOf({ main: "push {r4, lr}\nbl f\npop {r4, pc}", f: "ldr r0, =f\nbx lr" }).bytes, "");
  const carrier = writeElf(withCargo(own, { sourcePath: "a.c", ir: "", functionSections: false, stackUsage: null }));
  return binaryFormat([...[...paths, executable].map((path) => readFileSync(path)), carrier], (bytes, dice) => {
    const object = readElf(bytes, "input");
    cargoOf(object, "input");
    if (!dice.oneIn(20) || object.segments.length > 0) return report(bytes, dice);
    const board = dice.pick([undefined, builtInBoard("mps2-an386")]);
    build([{ name: "input", language: "object", object }], { board, cpu: "cortex-m4" });
  });
}

function archive(): Format {
  const { bytes } = objectOf({ f: "bx lr" });
  const members = ["a.o", "a-name-too-long-for-the-header.o"].map((name) => ({ name, bytes }));
  const bsd = scratchFile("bsd.a");
  tool("llvm-ar", ["rc", "--format=bsd", bsd, scratchFile(members[1].name, bytes)]);
  return binaryFormat([writeArchive(members), readFileSync(bsd)], (input, dice) =>
    dice.oneIn(8) ? size({ name: "lib.a", bytes: input }) : readObjects(input, "lib.a"),
  );
}

function bitcode(): Format {
  const path = scratchFile("a.bc");
  tool("opt", ["-o", path], { input: 'target triple = "thumbv6m-none-eabi"' });
  return binaryFormat([readFileSync(path).subarray(0, 900)], (bytes) => {
    if (!bitcodeTriple(bytes)) throw new InputError("no triple");
  });
}

function golden(): Format {
  const input = objectOf({ f: "movs r0, #1\nbx lr", g: "b.n f" });
  return textFormat([sizeUpdate([input, { ...input, name: "b.o" }])], (text, dice) =>
    dice.oneIn(2) ? sizeCheck([input], text, { exact: dice.oneIn(2) }) : sizeUpdate([], sizeUpdate([], text)),
  );
}

function board(): Format {
  const boards = JSON.parse(readFileSync(packagePath("targets/boards.json"), "utf8"));
  const seeds = Object.values(boards).map((each) =>
    JSON.stringify({ ...each, interrupts: ["A", null], stack: 8 }, null, 1),
  );
  const program = [{ name: "main.ll", text: "define i32 @main() { ret i32 0 }" }];
  return textFormat(seeds, (text, dice) => {
    const parsed = parseBoard("board.json", text);
    if (dice.oneIn(50)) build(program, { board: parsed, format: dice.pick(["elf", "hex", "uf2"]) });
  });
}

/** Two modules with functions that are worth merging. */
export function thinModules() {
  const main =
    "int one(const int *, int), two(const int *, int), v[2]; int main(void) { return one(v, 1) + two(v, 2); }";
  return modulesOf({ a: summingLoop("one") + main, b: summingLoop("two", "", 5) }, m0);
}

/** Most inputs get a checksum that fits, so that the damage reaches the code behind it. */
function signedFormat(document, texts: readonly string[], use: Format["use"]): Format {
  const mutator = new TextMutator(texts);
  const make = (dice: Dice): string => {
    const text = mutator.make(dice);
    try {
      return dice.oneIn(10) ? text : document.write(JSON.parse(text).content);
    } catch {
      return text;
    }
  };
  return { make, use };
}

function summary(): Format {
  const summaries = summariesOf(thinModules());
  const texts = summaries.map(({ text }) => text);
  return signedFormat(summaryFormat, texts, (text, dice) => {
    const other = summaries.find((each) => !text.includes(each.name.replace(".summary", ".ll"))) ?? summaries[0];
    thinLink([{ name: "damaged.summary", text }, other], dice.pick([{}, { exports: ["main"] }]));
  });
}

function plan(): Format {
  const modules = thinModules();
  const texts = thinLink(summariesOf(modules), { exports: ["main"] }).map(({ text }) => text);
  return signedFormat(planFormat, texts, (text, dice) => {
    const { module } = planFormat.read(text, "a.plan");
    const own = modules.find(({ name }) => name.startsWith(module)) ?? modules[0];
    if (dice.oneIn(8)) thinCompile(own, { name: "a.plan", text }, modules, { effort: "quick", verify: true });
  });
}

export const formats = { ir, assembly, elf, archive, bitcode, golden, board, summary, plan };

const isClean = (error): boolean =>
  error instanceof AggregateError
    ? error.errors.every(isClean)
    : error instanceof InputError || error instanceof UsageError;

/** False for a clean refusal. Any other error is a fault, and is thrown. */
export function accepts(work: () => unknown): boolean {
  try {
    work();
    return true;
  } catch (error) {
    if (isClean(error)) return false;
    throw error;
  }
}

/** The same number always gives the same input, and the same use of it. */
export function trialOf(format: Format, number: number): { input: string | Buffer; run(): boolean } {
  const dice = new Dice(number);
  const input = format.make(dice);
  return { input, run: () => accepts(() => format.use(input, dice)) };
}
