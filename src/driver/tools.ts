/** Finding and running other programs. No shell is involved, so arguments stay text. */
import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { InputError } from "../support/errors.js";
import { attempt } from "../support/files.js";
import { joinWords } from "../support/words.js";

const tools = {
  clang: { setting: "THIMBLE_CLANG", debianPackage: "clang" },
  "ld.lld": { setting: "THIMBLE_LLD", debianPackage: "lld" },
  "arm-none-eabi-gcc": { setting: "THIMBLE_GCC", debianPackage: "gcc-arm-none-eabi" },
  "qemu-system-arm": { setting: "THIMBLE_QEMU", debianPackage: "qemu-system-arm" },
} as const;

export type ToolName = keyof typeof tools;

/** PATH often names folders that are missing or closed. */
function filesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** In the first folder on PATH that has the program: its highest version (`clang-19`), or else its plain name. */
export function findOnPath(name: string): string | null {
  const versionOf = (file: string): number =>
    Number(file.slice(name.length).match(/^(?:-(\d+))?(?:\.exe)?$/)?.[1] ?? 0);
  const isMatch = (file: string): boolean => file.startsWith(name) && /^(-\d+)?(\.exe)?$/.test(file.slice(name.length));
  for (const folder of (process.env.PATH ?? "").split(delimiter)) {
    const [newest] = filesIn(folder)
      .filter(isMatch)
      .sort((a, b) => versionOf(b) - versionOf(a));
    if (newest) return join(folder, newest);
  }
  return null;
}

export function findTool(name: ToolName): string | null {
  return process.env[tools[name].setting] || findOnPath(name);
}

/** `purpose` completes "clang is needed to ...". */
export function requireTool(name: ToolName, purpose: string): string {
  const path = findTool(name);
  if (path) return path;
  const { setting, debianPackage } = tools[name];
  throw new InputError(
    `${name} is needed to ${purpose}, and is not on PATH; install it ` +
      `(on Debian or Ubuntu: apt-get install ${debianPackage}), or set ${setting} to its path`,
  );
}

export interface ToolResult {
  /** 128 plus the signal's number if a signal ended it. */
  readonly status: number;
  readonly output: Buffer;
  readonly errors: string;
  readonly timedOut: boolean;
}

export interface ToolOptions {
  readonly input?: Uint8Array | string;
  /** By default, its output and errors are captured. */
  readonly stdio?: StdioOptions;
  readonly timeoutSeconds?: number;
  /** Added to our own. */
  readonly environment?: Readonly<Record<string, string>>;
}

const running = new Set<ChildProcess>();
let showsCommands = false;

/** From now on, prints each command before running it. */
export function showCommands(): void {
  showsCommands = true;
}

export function runTool(path: string, words: readonly string[], options: ToolOptions = {}): Promise<ToolResult> {
  if (showsCommands) process.stderr.write(` ${joinWords([path, ...words])}\n`);
  return new Promise((resolve, reject) => {
    const child = spawn(path, words, {
      stdio: options.stdio ?? "pipe",
      env: { ...process.env, ...options.environment },
      timeout: options.timeoutSeconds && options.timeoutSeconds * 1000,
    });
    running.add(child);
    const output: Buffer[] = [];
    const errors: Buffer[] = [];
    child.stdout?.on("data", (chunk: Buffer) => output.push(chunk));
    child.stderr?.on("data", (chunk: Buffer) => errors.push(chunk));
    // A program that fails before reading its input says why itself.
    child.stdin?.on("error", () => {}).end(options.input);
    child.on("error", (error) => reject(new InputError(`cannot run '${path}': ${error.message}`)));
    child.on("close", (code, signal) => {
      running.delete(child);
      const status = code ?? 128 + constants.signals[signal ?? "SIGKILL"];
      resolve({
        status,
        timedOut: child.killed,
        output: Buffer.concat(output),
        errors: Buffer.concat(errors).toString(),
      });
    });
  });
}

const endingSignals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/**
 * Lends `work` a temporary folder, which goes when it ends or a signal ends the process. Signals wait for running
 * JavaScript, so long computations belong outside.
 */
export async function withScratchFolder<T>(work: (folder: string) => Promise<T>): Promise<T> {
  let folder = "";
  const cleanUp = (): void => {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
    for (const signal of endingSignals) process.off(signal, endOn);
  };
  const endOn = (signal: NodeJS.Signals): void => {
    for (const child of running) child.kill(signal);
    cleanUp();
    process.kill(process.pid, signal);
  };
  for (const signal of endingSignals) process.on(signal, endOn);
  try {
    folder = attempt(`make a temporary folder in ${tmpdir()}`, () => mkdtempSync(join(tmpdir(), "thimble-")));
    return await work(folder);
  } finally {
    cleanUp();
  }
}
