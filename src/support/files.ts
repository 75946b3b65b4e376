/** Reading and writing users' files, with failures as input errors. `-` is standard input or output. */
import { isAscii } from "node:buffer";
import {
  closeSync,
  existsSync,
  fstatSync,
  openSync,
  readFileSync,
  readSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { getSystemErrorMap } from "node:util";
import { InputError } from "./errors.js";

const STANDARD_INPUT = 0;
/** Well above any real module, and well below the longest string that V8 can hold. */
export const MAX_INPUT_BYTES = 256 * 1024 * 1024;

/** What messages call the file. */
export function displayName(path: string): string {
  return path === "-" ? "<stdin>" : path;
}

/** Runs file operations, and turns a refusal by the system into "cannot ACTION: cause". */
export function attempt<T>(action: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    const { errno } = error as NodeJS.ErrnoException;
    if (errno === undefined) throw error;
    throw new InputError(`cannot ${action}: ${getSystemErrorMap().get(errno)?.[1] ?? `error ${errno}`}`);
  }
}

export function isFile(path: string): boolean {
  return existsSync(path) && statSync(path).isFile();
}

/** A pipe or device has no size to ask for, and may have no end. */
function readWithinLimit(descriptor: number): Buffer | null {
  const stats = fstatSync(descriptor);
  if (stats.isFile()) return stats.size > MAX_INPUT_BYTES ? null : readFileSync(descriptor);
  // Pages that are never written take no memory.
  const bytes = Buffer.allocUnsafe(MAX_INPUT_BYTES + 1);
  for (let length = 0; length < bytes.length; ) {
    const count = readSync(descriptor, bytes, length, bytes.length - length, null);
    if (count === 0) return Buffer.from(bytes.subarray(0, length));
    length += count;
  }
  return null;
}

export function readBytes(path: string): Buffer {
  const bytes = attempt(`read '${displayName(path)}'`, () => {
    if (path === "-") return readWithinLimit(STANDARD_INPUT);
    const descriptor = openSync(path, "r");
    try {
      return readWithinLimit(descriptor);
    } finally {
      closeSync(descriptor);
    }
  });
  if (!bytes) throw new InputError(`'${displayName(path)}' is larger than the limit of ${MAX_INPUT_BYTES >> 20} MiB`);
  return bytes;
}

/** UTF-8, without a byte order mark. */
export function decodeText(bytes: Uint8Array): string {
  if (isAscii(bytes)) return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString("latin1");
  return new TextDecoder().decode(bytes);
}

export function readText(path: string): string {
  return decodeText(readBytes(path));
}

function stopWriting(error: NodeJS.ErrnoException): void {
  // A reader that has seen enough, such as `head`, is no failure.
  if (error.code === "EPIPE") process.exit();
  process.stderr.write(`thimble: error: cannot write the output: ${error.message}\n`);
  process.exit(1);
}

/** Node takes milliseconds to make the stream, so it is not touched before it is needed. */
function standardOutput(): NodeJS.WriteStream {
  const { stdout } = process;
  return stdout.listeners("error").includes(stopWriting) ? stdout : stdout.on("error", stopWriting);
}

/** Writes the whole file or leaves it as it was. */
export function writeOutput(path: string, content: string | Uint8Array): void {
  if (path === "-") {
    standardOutput().write(content);
    return;
  }
  attempt(`write '${path}'`, () => {
    const existing = statSync(path, { throwIfNoEntry: false });
    // Renaming would replace a device or pipe such as /dev/null.
    if (existing && !existing.isFile()) return writeFileSync(path, content);
    const destination = existing ? realpathSync(path) : path;
    const temporary = `${destination}.${process.pid}.tmp`;
    try {
      writeFileSync(temporary, content, { mode: existing?.mode });
      renameSync(temporary, destination);
    } catch (error) {
      rmSync(temporary, { force: true });
      throw error;
    }
  });
}
