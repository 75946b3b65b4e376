/** Small projects for `thimble cc`, on the start-up code and console of the example firmware. */
import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { readElf } from "../../src/elf/read.js";
import { packagePath } from "../../src/support/package-files.js";
import { m0, runExecutable } from "../support/machines.js";
import { type Outcome, scratchFolder, thimble, tool } from "../support/tools.js";

export const examplePath = packagePath("docs/examples/firmware");
export const MACHINE = ["-mthumb", "-mcpu=cortex-m0", "-Os", "-ffunction-sections", "-fdata-sections"];
export const LINK = ["--specs=nano.specs", "-nostartfiles", "-T", "microbit.ld", "-Wl,--gc-sections"];
export const linkers = { "GNU ld": [], lld: ["-fuse-ld=lld"] };

/** GCC's build of the example's start-up code, so that the link always has objects without IR too. */
const base = scratchFolder();
cpSync(examplePath, base, { recursive: true });
tool("arm-none-eabi-gcc", [...MACHINE, "-c", "startup.c", "console.c"], { cwd: base });

export class Project {
  readonly folder = scratchFolder("a prøject ");

  constructor(files: Readonly<Record<string, string>>) {
    cpSync(base, this.folder, { recursive: true });
    for (const [name, text] of Object.entries(files)) this.write(name, text);
  }

  write(name: string, text: string): void {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), text);
  }

  read(name: string): string {
    return readFileSync(join(this.folder, name), "utf8");
  }

  elf(name = "out.elf") {
    return readElf(readFileSync(join(this.folder, name)), name);
  }

  /** Changes the linker script. */
  editScript(old: string, replacement: string): this {
    this.write("sections.ld", this.read("sections.ld").replace(old, replacement));
    return this;
  }

  tool(name: string, ...words: string[]): string {
    return tool(name, words, { cwd: this.folder });
  }

  attempt(...words: string[]): Outcome {
    return thimble(["cc", ...MACHINE, ...words], { cwd: this.folder });
  }

  /** Returns what it prints to standard error. */
  cc(...words: string[]): string {
    const { status, stderr } = this.attempt(...words);
    if (status !== 0) throw new Error(`thimble cc ${words.join(" ")}\n${stderr}`);
    return stderr;
  }

  link(...words: string[]): string {
    return this.cc("--verify", "startup.o", "console.o", ...words, ...LINK, "-o", "out.elf");
  }

  /** Links, runs and returns main's result. */
  result(...words: string[]): number | null {
    this.link(...words);
    return runExecutable(join(this.folder, "out.elf"), m0).status;
  }

  /** Compiles a file to bitcode with clang alone. */
  bitcode(source: string, kind: "full" | "thin"): void {
    this.tool("clang", "--target=arm-none-eabi", ...MACHINE, "-fshort-enums", `-flto=${kind}`, "-c", source);
  }
}
