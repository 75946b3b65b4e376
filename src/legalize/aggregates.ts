/** The instructions that only pick or place leaves. */
import type { Instruction, Value } from "../ir/instruction.js";
import { toWord } from "./integers.js";
import { firstLeaf, leafCount } from "./leaves.js";
import { type Scalar, selectScalar, Upper } from "./scalar.js";
import type { Translation } from "./translation.js";

/** extractvalue and insertvalue. */
export function translateMember(
  { values }: Translation,
  { op, type, operands, detail }: Instruction,
): readonly Scalar[] {
  const leaves = values.leaves(operands[0]);
  const start = firstLeaf(operands[0].type, detail?.kind === "indices" ? detail.indices : []);
  if (op === "extractvalue") return leaves.slice(start, start + leafCount(type));
  const inserted = values.leaves(operands[1]);
  return leaves.map((leaf, position) => inserted[position - start] ?? leaf);
}

/** extractelement, insertelement and shufflevector. An index beyond the last lane gives poison, so any lane will do. */
export function translateLanes({ emitter, values }: Translation, { op, operands }: Instruction): readonly Scalar[] {
  const lanes = values.leaves(operands[0]);
  if (op === "shufflevector") {
    const both = [...lanes, ...values.leaves(operands[1])];
    return values.leaves(operands[2]).map(({ top }) => (top.kind === "integer" ? both[top.word] : null) ?? lanes[0]);
  }
  const index = toWord(emitter, values.scalar(operands[operands.length - 1]), Upper.zeros);
  const isLane = (lane: number): Value => emitter.test("eq", index, lane);
  if (op === "extractelement") {
    if (index.kind === "integer") return [lanes[index.word] ?? lanes[0]];
    return [lanes.reduce((chosen, value, lane) => selectScalar(emitter, isLane(lane), value, chosen))];
  }
  const inserted = values.scalar(operands[1]);
  if (index.kind === "integer") return lanes.map((value, lane) => (lane === index.word ? inserted : value));
  return lanes.map((value, lane) => selectScalar(emitter, isLane(lane), inserted, value));
}
