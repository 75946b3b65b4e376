/** Follows a variable's address through arithmetic, joins and calls, to learn all that the program does with it. */
import { isOrdered } from "../../ir/effects.js";
import { type Instruction, isLocal, type Local, type Value } from "../../ir/instruction.js";
import type { GlobalVariable } from "../../ir/module.js";
import { pointerType } from "../../ir/types.js";
import { directCallee, isTrusted, pointee, type Survey } from "./survey.js";

export interface AddressUse {
  /** Loads, and calls that read through it. */
  readonly reads: Set<Instruction>;
  readonly writes: Set<Instruction>;
  /** Only getelementptr leads to the accesses, so each of them touches this variable and no other. */
  isDirect: boolean;
  isCompared: boolean;
}

/** Bounds the work on addresses that spread far through calls. */
const POINTERS_PER_MENTION = 256;

/** Returns whether the callee keeps no copy of the argument. `follow` receives a parameter to look into. */
function noteArgument(call: Instruction, position: number, use: AddressUse, follow: (local: Local) => void): boolean {
  const callee = directCallee(call);
  const attributes = callee?.prototype.parameterAttributes[position];
  if (!callee || !attributes) return false;
  if (/^llvm\.mem(cpy|move|set)\.p/.test(callee.name)) {
    (position === 0 ? use.writes : use.reads).add(call);
    const isVolatile = call.operands[4];
    return isVolatile.kind === "integer" && isVolatile.word === 0;
  }
  use.isDirect = false;
  if (attributes.has("byval")) use.reads.add(call);
  else if (isTrusted(callee)) follow(callee.parameters[position]);
  else if (callee.isDeclaration && attributes.get("captures") === "none") {
    use.isCompared = true;
    use.reads.add(call);
    if (!attributes.has("readonly")) use.writes.add(call);
  } else return false;
  return true;
}

/** Null if the address escapes, or an access is volatile or atomic. */
export function followAddress(variable: GlobalVariable, survey: Survey): AddressUse | null {
  if (!survey.seesAllUses(variable) || !survey.isMovable(variable)) return null;
  const use: AddressUse = { reads: new Set(), writes: new Set(), isDirect: true, isCompared: false };
  const pointers = new Set<Local>();
  const follow = (pointer: Local): unknown => pointers.add(pointer);
  const isOurs = (value: Value): boolean => (isLocal(value) ? pointers.has(value) : pointee(value) === variable);

  function note(user: Instruction): boolean {
    const { op, operands } = user;
    if (op === "load" || op === "store") {
      (op === "load" ? use.reads : use.writes).add(user);
      return !isOrdered(user) && (op === "load" || !isOurs(operands[0]));
    }
    if (op === "call") return operands.every((value, at) => !isOurs(value) || noteArgument(user, at - 1, use, follow));
    if (op !== "getelementptr") use.isDirect = false;
    if (op === "icmp") use.isCompared = true;
    else if (user.type === pointerType && (op === "getelementptr" || op === "phi" || op === "select")) follow(user);
    else return false;
    return true;
  }

  const mentions = survey.usersOf(variable);
  if (!mentions.every(note)) return null;
  for (const pointer of pointers) {
    if (pointers.size > POINTERS_PER_MENTION * mentions.length || !pointer.users.every(note)) return null;
  }
  return use;
}
