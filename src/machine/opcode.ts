/** The operations of machine IR: those of the encoding table, and a few that stand for something decided later. */
import { commutative } from "../isa/effects.js";
import { type Operation, operandsOf } from "../isa/operations.js";
import { ALL_FLAGS, FLAG_SHIFT, STACK } from "./register-set.js";

/** The terminators are described in function.ts. */
export type PseudoKind =
  /** Between registers of any bank. */
  | "copy"
  /** Loads `source`, by whatever sequence the live flags allow. */
  | "constant"
  /** Loads `source` from a pool. */
  | "literal"
  /** Defines the values that arrive in registers. */
  | "entry"
  | "call"
  | "assembly"
  | "jump"
  | "branch"
  | "branch-zero"
  | "table"
  | "indirect"
  /** Its immediates are the registers that it pops, pc included, and those whose values the caller still relies on. */
  | "return"
  /** With the same two immediates; it pops nothing. */
  | "tail-call"
  | "unreachable";

let opcodeCount = 0;

export class Opcode {
  /** For hashing within one run only. */
  readonly id = opcodeCount++;
  defCount = 0;
  useCount = 0;
  /** For each operand of the table's operation, its position here; null if they are in the same order. */
  order: readonly number[] | null = null;
  /** Pairs of a result and the use that the operation reads from the same register. */
  ties: readonly (readonly [number, number])[] = [];
  /** Whether the last operand is a set of core registers. */
  list: "none" | "read" | "written" = "none";
  readsFlags = 0;
  writesFlags = 0;
  mayKeepCarry = false;
  alwaysWritesFlags = false;
  implicitReads = 0;
  implicitWrites = 0;
  loads = false;
  stores = false;
  hasSideEffects = false;
  /** Its two register inputs may be swapped when neither is shifted. */
  readonly commutes: boolean;

  constructor(
    readonly name: string,
    readonly kind: PseudoKind | "plain",
    readonly operation: Operation | null,
  ) {
    this.commutes = commutative.has(name);
  }
}

function fromTable(name: string): Opcode {
  const operation = operandsOf(name);
  const opcode = new Opcode(name, "plain", operation);
  const isRegister = operation.operands.map(({ kind }) => kind === "core" || kind === "single" || kind === "double");
  const positions = operation.operands.map((_, position) => position);
  const written = positions.filter((at) => isRegister[at] && operation.operands[at].isWritten);
  const read = positions.filter((at) => isRegister[at] && operation.operands[at].isRead);
  const layout = [...written, ...read, ...positions.filter((at) => !isRegister[at])];
  opcode.defCount = written.length;
  opcode.useCount = read.length;
  if (layout.length !== positions.length || layout.some((at, position) => at !== position)) {
    opcode.order = positions.map((at) => layout.indexOf(at));
  }
  opcode.ties = written.filter((at) => read.includes(at)).map((at) => [layout.indexOf(at), layout.lastIndexOf(at)]);
  const last = operation.operands.at(-1);
  if (last?.kind === "core-list") opcode.list = last.isWritten ? "written" : "read";
  opcode.readsFlags = operation.flagsRead << FLAG_SHIFT;
  opcode.writesFlags = (operation.flagsWritten | operation.flagsMaybeWritten) << FLAG_SHIFT;
  opcode.mayKeepCarry = operation.flagsMaybeWritten !== 0;
  opcode.alwaysWritesFlags = operation.alwaysSetsFlags;
  opcode.loads = operation.loads;
  opcode.stores = operation.stores;
  // A float compare's result waits in FPSCR, which liveness does not follow.
  opcode.hasSideEffects = operation.hasSideEffects || /^(vcmp|vmrs)/.test(name);
  if (/^v?(push|pop)$/.test(name)) {
    opcode.implicitReads = STACK;
    opcode.implicitWrites = STACK;
  }
  return opcode;
}

function pseudo(
  kind: PseudoKind,
  defCount: number,
  useCount: number,
  properties: Partial<Opcode> = {},
): [string, Opcode] {
  return [kind, Object.assign(new Opcode(kind, kind, null), { defCount, useCount }, properties)];
}

let opcodes: Map<string, Opcode> | undefined;

function pseudoOpcodes(): Map<string, Opcode> {
  const acts = { hasSideEffects: true };
  const destroysFlags = { ...acts, writesFlags: ALL_FLAGS, alwaysWritesFlags: true };
  const opaque = { ...destroysFlags, loads: true, stores: true, implicitReads: STACK };
  return new Map([
    pseudo("copy", 1, 1),
    pseudo("constant", 1, 0),
    pseudo("literal", 1, 0),
    pseudo("entry", 0, 0, acts),
    pseudo("call", 0, 0, opaque),
    pseudo("assembly", 0, 0, opaque),
    pseudo("jump", 0, 0, acts),
    pseudo("branch", 0, 0, acts),
    pseudo("branch-zero", 0, 1, destroysFlags),
    pseudo("table", 0, 1, destroysFlags),
    pseudo("indirect", 0, 0, acts),
    pseudo("return", 0, 0, { ...acts, list: "read" }),
    pseudo("tail-call", 0, 0, { ...opaque, list: "read" }),
    pseudo("unreachable", 0, 0, acts),
  ]);
}

export function opcodeNamed(name: string): Opcode {
  opcodes ??= pseudoOpcodes();
  let opcode = opcodes.get(name);
  if (!opcode) {
    opcode = fromTable(name);
    opcodes.set(name, opcode);
  }
  return opcode;
}
