/** Entries, calls and returns. The allocator makes the moves; here values only get their locations. */
import { callAttribute } from "../ir/effects.js";
import { Flag, type Instruction, type Value } from "../ir/instruction.js";
import { type Location, stackOffsetBytes } from "../ir/legal.js";
import type { GlobalValue } from "../ir/module.js";
import { type Convention, type ConventionLookup, NOWHERE } from "../machine/convention.js";
import { ANYWHERE, Boundary, type MachineInstruction } from "../machine/instruction.js";
import { stackAccessName } from "../machine/moves.js";
import type { Slot } from "../machine/source.js";
import { present } from "../support/errors.js";
import { D0, LR, S0, SP } from "../target/registers.js";
import { bankOf } from "./dag.js";
import type { Draft } from "./draft.js";

const FIRST_OF_BANK = [0, S0, D0];

export function appendBoundary(
  draft: Draft,
  name: string,
  results: readonly number[],
  uses: readonly number[],
  boundary: Boundary,
): MachineInstruction {
  const instruction = draft.append(name, results.concat(uses));
  instruction.defCount = results.length;
  instruction.useCount = uses.length;
  instruction.boundary = boundary;
  return instruction;
}

function accessStack(
  draft: Draft,
  loads: boolean,
  register: number,
  bank: number,
  slot: Slot,
  location: Location,
): void {
  const access = draft.emit(stackAccessName(loads, FIRST_OF_BANK[bank]), register, SP, 0);
  access.operands[2] = stackOffsetBytes(location);
  access.slot = slot;
  access.alignBytes = 4;
}

/**
 * A stack parameter is left where it arrives and loaded when needed, unless a `musttail` call may overwrite it.
 * `returnAddress` is the register that receives lr, or -1.
 */
export function selectEntry(draft: Draft, returnAddress: number): void {
  const { subject, machine, values } = draft.dag;
  const arriving = subject.parameters.filter(({ users }) => users.length > 0);
  const locationOf = ({ position }: { position: number }): Location => machine.convention.parameters[position];
  const inRegisters = arriving.filter((parameter) => locationOf(parameter) >= 0);
  const registers = inRegisters.map((parameter) => draft.dag.registerOf(parameter));
  const locations = inRegisters.map(locationOf);
  if (returnAddress >= 0) {
    registers.push(returnAddress);
    locations.push(LR);
  }
  appendBoundary(draft, "entry", registers, [], new Boundary(locations));
  for (const parameter of arriving) {
    const location = locationOf(parameter);
    if (location >= 0) continue;
    if (machine.hasMustTail) {
      accessStack(draft, true, draft.dag.registerOf(parameter), bankOf(parameter.type), values.incoming, location);
    } else draft.dag.nameSource(parameter, values.sources.slotValue(values.incoming, stackOffsetBytes(location)));
  }
}

export function directCallee(callee: Value): GlobalValue | null {
  if (callee.kind === "address") return callee.offsetBytes === 0 ? callee.global : null;
  return callee.kind === "function" || callee.kind === "alias" || callee.kind === "variable" ? callee : null;
}

const isUndefined = ({ kind }: Value): boolean => kind === "undef" || kind === "poison";

function describeCall(boundary: Boundary, node: Instruction, convention: Convention): Boundary {
  boundary.follow(convention);
  boundary.neverReturns = callAttribute(node, "noreturn") !== undefined;
  boundary.isPinned =
    callAttribute(node, "returns_twice") !== undefined || callAttribute(node, "nomerge") !== undefined;
  const isBarred = node.flags & Flag.notail || boundary.isPinned || convention.stackBytes > 0;
  boundary.tail = node.flags & Flag.musttail ? "must" : isBarred ? "never" : "may";
  boundary.stackBytes = boundary.tail === "must" ? 0 : convention.stackBytes;
  return boundary;
}

export function selectCall(node: Instruction, draft: Draft, conventionOf: ConventionLookup): void {
  const { dag } = draft;
  const convention = conventionOf(
    node,
    present(node.detail?.kind === "call" ? node.detail.signature : null, "a signature"),
  );
  const results: number[] = [];
  const locations: number[] = [];
  const registers = dag.resultsOf(node);
  for (let index = 0; index < registers.length; index++) {
    if (convention.results[index] === NOWHERE) continue;
    results.push(registers[index]);
    locations.push(convention.results[index]);
  }
  const uses: number[] = [];
  const area = node.flags & Flag.musttail ? dag.values.incoming : dag.values.outgoing;
  const { parameters } = convention;
  for (let position = 0; position < parameters.length; position++) {
    const location = parameters[position];
    const argument = node.operands[position + 1];
    if (location === NOWHERE) continue;
    if (location >= 0) {
      uses.push(draft.use(argument));
      locations.push(location);
    } else if (!isUndefined(argument))
      accessStack(draft, false, draft.use(argument), bankOf(argument.type), area, location);
  }
  const callee = directCallee(node.operands[0]);
  if (callee === null) {
    uses.push(draft.use(node.operands[0]));
    locations.push(ANYWHERE);
  }
  const boundary = describeCall(new Boundary(locations), node, convention);
  boundary.callee = callee;
  if (boundary.isPinned && callAttribute(node, "returns_twice") !== undefined) dag.machine.returnsTwice = true;
  appendBoundary(draft, "call", results, uses, boundary);
}

export function selectReturn({ operands }: Instruction, draft: Draft): void {
  const { results } = draft.dag.machine.convention;
  const positions = operands
    .map((_, position) => position)
    .filter((at) => results[at] !== NOWHERE && !isUndefined(operands[at]));
  const uses = positions.map((position) => draft.use(operands[position]));
  appendBoundary(draft, "return", [], uses, new Boundary(positions.map((position) => results[position]))).operands.push(
    0,
    0,
  );
}
