/** Finding and running other programs. No shell is involved, so arguments stay text. */
import { spawn } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { constants } from "node:os";
import { delimiter, join } from "node:path";
import { InputError } from "../support/errors.js";

const tools = {
  clang: { setting: "THIMBLE_CLANG", debianPackage: "clang" },
  "ld.lld": { setting: "THIMBLE_LLD", debianPackage: "lld" },
  "arm-none-eabi-gcc": { setting: "THIMBLE_GCC", debianPackage: "gcc-arm-none-eabi" },
  "qemu-system-arm": { setting: "THIMBLE_QEMU", debianPackage: "qemu-system-arm" },
} as const;

export type ToolName = keyof typeof tools;

/** In the first folder on PATH that has the program: its highest version (`clang-19`), or else its plain name. */
export function findOnPath(name: string): string | null {
  const versionOf = (file: string): number =>
    Number(file.slice(name.length).match(/^(?:-(\d+))?(?:\.exe)?$/)?.[1] ?? 0);
  const isMatch = (file: string): boolean => file.startsWith(name) && /^(-\d+)?(\.exe)?$/.test(file.slice(name.length));
  for (const folder of (process.env.PATH ?? "").split(delimiter)) {
    if (!existsSync(`${folder}/`)) continue;
    const [newest] = readdirSync(folder)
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
}

export interface ToolOptions {
  readonly input?: Uint8Array | string;
  /** Gives the program our own standard streams instead of capturing its output. */
  readonly inherit?: boolean;
  readonly timeoutSeconds?: number;
}

export function runTool(path: string, words: readonly string[], options: ToolOptions = {}): Promise<ToolResult> {
  return new Promise((resolve, reject) => {
    const child = spawn(path, words, {
      stdio: options.inherit ? "inherit" : "pipe",
      timeout: options.timeoutSeconds && options.timeoutSeconds * 1000,
      killSignal: "SIGKILL",
    });
    const output: Buffer[] = [];
    const errors: Buffer[] = [];
    child.stdout?.on("data", (chunk: Buffer) => output.push(chunk));
    child.stderr?.on("data", (chunk: Buffer) => errors.push(chunk));
    // A program that fails before reading its input says why itself.
    child.stdin?.on("error", () => {}).end(options.input);
    child.on("error", (error) => reject(new InputError(`cannot run '${path}': ${error.message}`)));
    child.on("close", (code, signal) => {
      const status = code ?? 128 + constants.signals[signal ?? "SIGKILL"];
      resolve({ status, output: Buffer.concat(output), errors: Buffer.concat(errors).toString() });
    });
  });
}
