/**
 * The cases in golden/. Each is a folder with an input.ll, whose comments may say `; cpus: a b` (cortex-m0 and
 * cortex-m4 by default) and `; export: a b`. Beside it are a listing and an object for each CPU, and sizes.json,
 * which is a golden file of `thimble size`.
 */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { compile, type SizeInput, sizeUpdate } from "../../src/index.js";
import { packagePath } from "../../src/support/package-files.js";

export const INPUT = "input.ll";
export const goldenFolder = packagePath("golden");

/** golden/encodings is made by other assemblers, and has its own test. */
export function caseNames(): string[] {
  return readdirSync(goldenFolder).filter((name) => name !== "encodings");
}

/** What a case's folder should hold besides its input, by file name. */
export function expectedFiles(name: string): Map<string, Buffer> {
  const text = readFileSync(join(goldenFolder, name, INPUT), "utf8");
  const setting = (key: string) =>
    text
      .match(new RegExp(`^; ${key}: (.*)`, "m"))?.[1]
      .trim()
      .split(/\s+/);
  const files = new Map<string, Buffer>();
  for (const cpu of setting("cpus") ?? ["cortex-m0", "cortex-m4"]) {
    const options = { cpu, exports: setting("export"), verify: true };
    const { output } = compile([{ name: INPUT, text }], options);
    files.set(`${cpu}.s`, Buffer.from(compile([{ name: INPUT, text }], { ...options, format: "assembly" }).output));
    files.set(`${cpu}.o`, Buffer.from(output));
  }
  return files.set("sizes.json", Buffer.from(sizeUpdate(objectsAmong(files))));
}

export function objectsAmong(files: ReadonlyMap<string, Buffer>): SizeInput[] {
  return [...files].filter(([name]) => name.endsWith(".o")).map(([name, bytes]) => ({ name, bytes }));
}

export function recordedNames(name: string): string[] {
  return readdirSync(join(goldenFolder, name)).filter((file) => file !== INPUT);
}
