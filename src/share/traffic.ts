/** How a function's values flow through its entry, its calls and its returns: all that choosing conventions needs. */
import { Bank } from "../machine/function.js";
import { ANYWHERE, type MachineInstruction } from "../machine/instruction.js";
import { flagsRead, N, Z } from "../machine/register-set.js";
import { Role } from "../regalloc/numbering.js";
import type { Lifetimes } from "../regalloc/variables.js";
import type { CallGraph, CallNode } from "./call-graph.js";

export interface Site {
  /** Undefined if the callee is not in the module. */
  readonly callee: CallNode | undefined;
  /** For a callee that is not: the core registers that it destroys. */
  readonly taken: number;
  /** The values that are live across the call. */
  readonly bystanders: Flow[];
  /** Whether a compare of the result with zero follows, which no move could do on the way. */
  isTested: boolean;
}

/** A place where a value must be in a particular register. */
export interface Passage {
  /** The function whose parameter or result it is, if that is in the module. */
  readonly owner: CallNode | undefined;
  readonly isResult: boolean;
  /** The register under the convention that the traffic was measured with. */
  readonly register: number;
  /** Null at the function's own entry and returns. */
  readonly site: Site | null;
}

export interface Flow {
  readonly passages: Passage[];
  readonly crossed: Site[];
  readonly isConstant: boolean;
  /** It has several definitions, so a register that it arrives in does not stay as it was. */
  readonly isRedefined: boolean;
}

export interface Traffic {
  readonly flows: readonly Flow[];
  readonly sites: readonly Site[];
}

function isResultTested(code: readonly MachineInstruction[], index: number): boolean {
  const [call, compare, branch] = code.slice(index, index + 3);
  if (call.defCount !== 1 || compare.name !== "cmp.i" || branch.opcode.kind !== "branch") return false;
  return compare.operands[0] === call.operands[0] && compare.operands[1] === 0 && (flagsRead(branch) & ~(N | Z)) === 0;
}

export function measureTraffic({ numbering, joined: ranges }: Lifetimes, node: CallNode, graph: CallGraph): Traffic {
  const { code, boundaries, instructionOf } = numbering;
  const sites: Site[] = [];
  /** By instruction: how many calls come before it. */
  const callsBefore = new Int32Array(code.length + 1);
  for (const index of boundaries) {
    const { boundary, opcode } = code[index];
    if (boundary === null || opcode.kind !== "call") continue;
    sites.push({
      callee: graph.nodeOf(boundary.callee),
      taken: boundary.clobbers,
      bystanders: [],
      isTested: isResultTested(code, index),
    });
    callsBefore[index + 1] = 1;
  }
  for (let index = 0; index < code.length; index++) callsBefore[index + 1] += callsBefore[index];
  const flows: Flow[] = [];
  for (let variable = 0; variable < ranges.variableCount; variable++) {
    if (
      ranges.occurrences.starts[variable] === ranges.occurrences.starts[variable + 1] ||
      ranges.banks[variable] !== Bank.core
    )
      continue;
    const isConstant = ranges.sources[variable] !== null;
    const crossed: Site[] = [];
    for (let piece = ranges.firstPieces[variable]; piece < ranges.firstPieces[variable + 1] && !isConstant; piece++) {
      const origin = ranges.origins[piece];
      const first = (ranges.froms[piece] >> 1) + (origin >= 0 && ranges.roles[origin] === Role.definition ? 1 : 0);
      for (let call = callsBefore[first]; call < callsBefore[(ranges.tos[piece] + 1) >> 1]; call++)
        crossed.push(sites[call]);
    }
    const passages: Passage[] = [];
    let definitionCount = 0;
    for (const occurrence of ranges.occurrences.of(variable)) {
      const index = instructionOf[occurrence];
      const { kind } = code[index].opcode;
      const register = numbering.locationOf(occurrence);
      const isDefinition = ranges.roles[occurrence] === Role.definition;
      if (isDefinition) definitionCount++;
      if (register === ANYWHERE || kind === "assembly") continue;
      const site = kind === "call" ? sites[callsBefore[index]] : null;
      if (site !== null && isDefinition && crossed.length > 0) site.isTested = false;
      passages.push({
        owner: site === null ? node : site.callee,
        isResult: isDefinition === (site !== null),
        register,
        site,
      });
    }
    if (passages.length === 0 && crossed.length === 0) continue;
    const flow = { passages, crossed, isConstant, isRedefined: definitionCount > 1 };
    for (const site of crossed) site.bystanders.push(flow);
    flows.push(flow);
  }
  return { flows, sites };
}
