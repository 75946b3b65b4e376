/** A board is a memory map and a few facts for start-up. The built-in ones are data, in targets/boards.json. */
import builtInBoards from "../../targets/boards.json" with { type: "json" };
import { InputError, UsageError } from "../support/errors.js";
import { quantity } from "../support/quantity.js";
import { type FloatAbi, has, knownCpus, makeTarget, type Target } from "../target/target.js";

export interface Region {
  readonly origin: number;
  readonly sizeBytes: number;
}

/** What a board's JSON file holds. A quantity is a number, or text such as "0x08000000" or "64K". */
export interface BoardDescription {
  readonly cpu?: string;
  readonly floatAbi?: FloatAbi;
  readonly flash: { readonly origin: number | string; readonly size: number | string };
  readonly ram: { readonly origin: number | string; readonly size: number | string };
  readonly stack?: number | string;
  readonly interrupts?: readonly (string | null)[];
  readonly qemu?: string;
  readonly semihosting?: boolean;
  readonly uf2Family?: number | string;
}

export interface Board {
  readonly name: string;
  /** For inputs that do not name their own. */
  readonly cpu: string | undefined;
  readonly floatAbi: FloatAbi | undefined;
  readonly flash: Region;
  readonly ram: Region;
  /** RAM that variables must leave free. */
  readonly stackBytes: number;
  /** Handlers' names by interrupt number; `IRQn_Handler` where there is none. */
  readonly interrupts: readonly (string | null)[];
  /** QEMU's name for the machine. */
  readonly qemu: string | undefined;
  /** Whether output and the exit status go to a debugger or emulator. */
  readonly semihosting: boolean;
  readonly uf2Family: string | number | undefined;
}

const ADDRESS_SPACE_BYTES = 2 ** 32;
/** The vector table offset register has no lower bits. */
const VECTOR_ALIGN_BYTES = 128;
export const MAX_INTERRUPTS = 496;
const keys = ["cpu", "floatAbi", "flash", "ram", "stack", "interrupts", "qemu", "semihosting", "uf2Family"];

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const isName = (value: unknown): value is string => typeof value === "string" && /^[A-Za-z_][\w-]*$/.test(value);
const isHandlerList = (value: unknown): value is (string | null)[] =>
  Array.isArray(value) &&
  value.length <= MAX_INTERRUPTS &&
  value.every((name) => name === null || (isName(name) && !name.includes("-")));

/** Checks a description such as those in docs/boards.md. `name` is what messages call it. */
export function makeBoard(name: string, description: unknown): Board {
  const refuse = (message: string): never => {
    throw new InputError(message, { file: name, line: 0, column: 0 });
  };
  const fields = isRecord(description) ? description : refuse("a board is a JSON object with 'flash' and 'ram'");
  const stranger = Object.keys(fields).find((key) => !keys.includes(key));
  if (stranger !== undefined) refuse(`unknown key '${stranger}'; a board has ${keys.join(", ")}`);

  const optional = <T>(key: string, isValid: (value: unknown) => value is T, expected: string): T | undefined => {
    const value = fields[key];
    return value === undefined || isValid(value) ? value : refuse(`'${key}' must be ${expected}`);
  };
  const oneOf = <T extends string>(key: string, names: readonly T[]): T | undefined =>
    optional(key, (value): value is T => names.includes(value as T), `one of ${names.join(", ")}`);
  const bytes = (what: string, value: unknown): number =>
    quantity(value) <= ADDRESS_SPACE_BYTES
      ? quantity(value)
      : refuse(`'${what}' must be a 32-bit number, written like 65536, "0x10000" or "64K"`);
  const region = (key: string, alignBytes: number): Region => {
    const value = fields[key];
    if (!isRecord(value)) return refuse(`'${key}' must be an object with 'origin' and 'size'`);
    const [origin, sizeBytes] = [bytes(`${key}.origin`, value.origin), bytes(`${key}.size`, value.size)];
    if (origin % alignBytes !== 0) refuse(`'${key}.origin' must be a multiple of ${alignBytes}`);
    if (origin + sizeBytes > ADDRESS_SPACE_BYTES) refuse(`'${key}' runs past the end of the address space`);
    return { origin, sizeBytes };
  };

  const [flash, ram] = [region("flash", VECTOR_ALIGN_BYTES), region("ram", 4)];
  if (flash.origin < ram.origin + ram.sizeBytes && ram.origin < flash.origin + flash.sizeBytes) {
    refuse("'flash' and 'ram' overlap");
  }
  const qemu = optional("qemu", isName, "the name of a QEMU machine");
  return {
    name,
    cpu: oneOf("cpu", [...knownCpus.keys()]),
    floatAbi: oneOf("floatAbi", ["soft", "softfp", "hard"]),
    flash,
    ram,
    stackBytes: bytes("stack", fields.stack ?? 0),
    interrupts: optional("interrupts", isHandlerList, `a list of at most ${MAX_INTERRUPTS} names or nulls`) ?? [],
    qemu,
    semihosting: optional("semihosting", (value) => typeof value === "boolean", "true or false") ?? qemu !== undefined,
    uf2Family: optional("uf2Family", (value) => typeof value === "string" || typeof value === "number", "a name or id"),
  };
}

export function builtInBoard(name: string): Board {
  const match = Object.entries(builtInBoards).find(([key]) => key === name.toLowerCase());
  if (match) return makeBoard(...match);
  throw new UsageError(
    `unknown board '${name}'; choose from ${Object.keys(builtInBoards).join(", ")}, or give a .json file`,
  );
}

export function parseBoard(name: string, text: string): Board {
  try {
    return makeBoard(name, JSON.parse(text));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const position = error.message.match(/at position (\d+)/);
    const lines = position ? text.slice(0, Number(position[1])).split("\n") : [];
    const place = { file: name, line: lines.length, column: (lines.at(-1)?.length ?? -1) + 1 };
    throw new InputError(`the board is not valid JSON: ${error.message.replace(/\s+/g, " ")}`, place);
  }
}

export function checkRunsOn(board: Board, target: Target): void {
  if (!board.cpu || has(makeTarget({ cpu: board.cpu, floatAbi: "softfp" }), target.features)) return;
  const code = target.fpu === "none" ? target.cpu : `${target.cpu} with ${target.fpu}`;
  throw new InputError(`the ${board.cpu} of board '${board.name}' cannot run code for ${code}`);
}
