/** Whether a loop is worth measuring: a guess at the bytes it saves, and limits on the time and stack it costs. */
import type { Constant } from "../../ir/constants.js";
import { Feature, has } from "../../target/target.js";
import type { PassContext } from "../pass.js";
import { choosePacking } from "../tables.js";
import type { Alignment, Lane } from "./align.js";
import { depthOf, MAX_PHI_CHAIN, stepOf } from "./build.js";
import type { Placement } from "./placement.js";
import { isAssociative } from "./terms.js";

const LOOP_BYTES = 8;
const LOOP_STEPS = 2;
/** A call does work of its own, beside which the loop's counts for less. */
const CALL_STEPS = 12;
/** The most by which a loop may multiply the instructions that its rounds execute. */
const MAX_SLOWDOWN = 1.6;
/** A loop may add this many executed instructions whatever its share, if it computes nothing from round to round. */
const FREE_STEPS = 200;
const MAX_HISTORY_BYTES = 256;

function laneSteps({ members: [model], operands }: Lane): number {
  const [callee] = model.operands;
  if (model.op === "call" && !(callee.kind === "function" && /^llvm\.(?!mem)/.test(callee.name))) return CALL_STEPS;
  return (isAssociative(model) ? operands.length - 1 : 1) * Math.max(1, model.type.sizeBytes >> 2);
}

/** Thumb-1's logic overwrites an operand and its rotations take a register, so these usually need a move first. */
function needsHelp({ members: [{ op }] }: Lane): boolean {
  return op === "and" || op === "or" || op === "xor" || op === "call";
}

function laneBytes(lane: Lane): number {
  return laneSteps(lane) === CALL_STEPS ? 2 + 2 * lane.operands.length : 2.5 * laneSteps(lane);
}

function constantBytes(value: Constant): number {
  return value.kind === "integer" && value.value < 256n ? 2 : 5;
}

/** Null if the loop is not worth trying. */
export function estimateSavedBytes(alignment: Alignment, placement: Placement, context: PassContext): number | null {
  const { lanes, columns, run } = alignment;
  const rounds = run.seeds.length;
  const offsets = new Set(columns.map(({ meaning }) => (meaning?.kind === "offset" ? meaning.offsetBytes : null)));
  const isThumb2 = has(context.target, Feature.thumb2);
  let steps = lanes.reduce((sum, lane) => sum + laneSteps(lane) + (isThumb2 || !needsHelp(lane) ? 0 : 1), 0);
  let addedSteps = LOOP_STEPS;
  let savedBytes = (rounds - 1) * lanes.reduce((sum, lane) => sum + laneBytes(lane), 0) - LOOP_BYTES;
  for (const column of columns) {
    if (column.meaning?.kind !== "constants") continue;
    const { values } = column.meaning;
    const isEven = stepOf(values) !== null;
    if (!offsets.has(column)) {
      savedBytes += [...new Set(values)].reduce((sum, value) => sum + constantBytes(value), 0);
      steps++;
    }
    savedBytes -= isEven ? 2 : 8 + rounds * choosePacking(values, 1).entryType.sizeBytes;
    addedSteps += isEven || isThumb2 ? 1 : 2;
  }
  let historyBytes = 0;
  for (const lane of lanes) {
    const depth = depthOf(lane, placement);
    if (depth > MAX_PHI_CHAIN) historyBytes += (lane.history.length + rounds) * lane.members[0].type.sizeBytes;
    addedSteps += depth > MAX_PHI_CHAIN ? 1 : Math.max(0, depth - 1);
    savedBytes -= 2 * depth;
  }
  if (historyBytes > MAX_HISTORY_BYTES) return null;
  if (context.isForced("reroll")) return savedBytes;
  const isFree = addedSteps * rounds <= FREE_STEPS && lanes.every(({ history }) => history.length === 0);
  return savedBytes > 0 && (isFree || steps + addedSteps <= steps * MAX_SLOWDOWN) ? savedBytes : null;
}
