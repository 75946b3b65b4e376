/** Other programs and scratch files for tests. A missing tool is a failure, never a skipped test. */
import { type SpawnSyncOptions, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findOnPath } from "../../src/driver/tools.js";
import { packagePath } from "../../src/support/package-files.js";

export interface Outcome {
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

const TIMEOUT_MILLISECONDS = 300_000;
const paths = new Map<string, string>();

/** The newest version on PATH: "llc" finds llc-22. A path stands for itself. */
export function toolPath(name: string): string {
  const path = name.includes("/") ? name : (paths.get(name) ?? findOnPath(name));
  if (!path) throw new Error(`the tests need ${name}; 'npm run check' installs it or says how to`);
  paths.set(name, path);
  return path;
}

/** Runs a program, whatever its exit status. */
export function attemptTool(name: string, words: readonly string[], options: SpawnSyncOptions = {}): Outcome {
  const limits = { timeout: TIMEOUT_MILLISECONDS, killSignal: "SIGKILL", maxBuffer: 1 << 28 } as const;
  const { status, stdout, stderr, error } = spawnSync(toolPath(name), words, {
    ...limits,
    ...options,
    encoding: "utf8",
  });
  if (error && status === null) throw new Error(`${name} ${words.join(" ")}: ${error.message}\n${stdout}`);
  return { status, stdout, stderr };
}

/** Runs a program that must succeed, and returns its standard output. */
export function tool(name: string, words: readonly string[], options: SpawnSyncOptions = {}): string {
  const { status, stdout, stderr } = attemptTool(name, words, options);
  if (status !== 0)
    throw new Error(`${name} ${words.join(" ")} exited with ${status}\n${stderr}${stdout.slice(-2000)}`);
  return stdout;
}

// Measuring a command takes several times as long as most commands do, and would leave the shipped bundle untested.
if (process.env.COVER_TEST_PROCESSES_ONLY) delete process.env.NODE_V8_COVERAGE;

/** The built command. Coverage cannot see into the bundle, so under c8 it is the plain modules. */
export const thimblePath = packagePath(`dist/src/cli/${process.env.NODE_V8_COVERAGE ? "main.js" : "thimble.cjs"}`);

export function thimble(words: readonly string[], options: SpawnSyncOptions = {}): Outcome {
  return attemptTool(process.execPath, [thimblePath, ...words], options);
}

const root = mkdtempSync(join(tmpdir(), "thimble-test-"));
if (!process.env.KEEP_SCRATCH) process.on("exit", () => rmSync(root, { recursive: true, force: true }));

/** A new empty folder, removed on exit unless KEEP_SCRATCH is set. */
export function scratchFolder(prefix = "case-"): string {
  return mkdtempSync(join(root, prefix));
}

/** The path of a file in a folder of its own; with no content, nothing is written. */
export function scratchFile(name: string, content?: string | Uint8Array): string {
  const path = join(scratchFolder(), name);
  if (content !== undefined) writeFileSync(path, content);
  return path;
}
