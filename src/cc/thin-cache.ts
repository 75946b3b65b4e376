/** A folder of results, each named by the hash of all that it depends on. Several links may share it at once. */
import { mkdirSync, readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { attempt, isFile, readBytes, readText, writeOutput } from "../support/files.js";
import { packagePath } from "../support/package-files.js";
import { digestOf } from "../thin/document.js";

const MAX_IDLE_MILLISECONDS = 7 * 24 * 60 * 60 * 1000;
const entryName = /^thin-[\da-f]{32}$/;

export class Cache {
  /** Another build of thimble may make other code. */
  private readonly compiler = digestOf(readBytes(packagePath("dist/src/cli/bundle.cjs")));

  constructor(private readonly folder: string) {
    attempt(`make the cache folder '${folder}'`, () => mkdirSync(folder, { recursive: true }));
  }

  /** Null if there is no such entry, or if it is damaged. */
  read(key: string): string | null {
    const path = this.pathOf(key);
    if (!isFile(path)) return null;
    const [checksum, result = ""] = readText(path).split("\n");
    if (checksum !== digestOf(result)) return null;
    attempt(`update '${path}'`, () => utimesSync(path, new Date(), new Date()));
    return result;
  }

  /** `result` is one line. */
  write(key: string, result: string): void {
    writeOutput(this.pathOf(key), `${digestOf(result)}\n${result}`);
  }

  /** Removes the entries that no link has used for a week. */
  prune(): void {
    attempt(`prune the cache folder '${this.folder}'`, () => {
      for (const name of readdirSync(this.folder).filter((each) => entryName.test(each))) {
        const path = join(this.folder, name);
        const usedAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
        if (Date.now() - usedAt > MAX_IDLE_MILLISECONDS) rmSync(path, { force: true });
      }
    });
  }

  private pathOf(key: string): string {
    return join(this.folder, `thin-${digestOf(this.compiler + key)}`);
  }
}
