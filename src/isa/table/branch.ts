/** Branches, calls and IT. */
import { Feature } from "../../target/target.js";
import { anyRegister, branchDistance, inFields, notPc, notSp, range } from "../codecs.js";
import { Condition } from "../instruction.js";
import { encoding, type OperationRow, operation, type Restriction, sideEffects, simple } from "../row.js";

const jump = { branches: true };
const call = { branches: true, hasSideEffects: true };
const tableJump = { branches: true, loads: true };

const elseOfAlways: Restriction = {
  message: "`al` has no opposite",
  isBrokenBy: ([condition, mask]) => condition === Condition.al && (mask & (mask - 1)) !== 0,
};

export function branchRows(): OperationRow[] {
  const far = { label: inFields("S:J1:J2:imm10:imm11", branchDistance(24, 3 << 21)) };
  const compare = { operands: { label: range(0, 126, 2) }, needs: Feature.baseline, outsideItOnly: true };
  return [
    operation("b", "b label", jump, () => [
      encoding("T1", "1101 cond imm8", { operands: { label: branchDistance(8) }, outsideItOnly: true }),
      encoding("T2", "11100 imm11", { operands: { label: branchDistance(11) } }),
      encoding("T3", "11110 S cond imm6 10 J1 0 J2 imm11", {
        operands: { label: inFields("S:J2:J1:imm6:imm11", branchDistance(20)) },
        outsideItOnly: true,
      }),
      encoding("T4", "11110 S imm10 10 J1 1 J2 imm11", { operands: far, needs: Feature.baseline }),
    ]),
    simple("bl label", call, "11110 S imm10 11 J1 1 J2 imm11", { operands: far, needs: 0 }),
    simple("bx Rm", jump, "010001110 Rm 000", { operands: { Rm: anyRegister } }),
    simple("blx Rm", call, "010001111 Rm 000", { operands: { Rm: notPc } }),
    simple("bxns Rm", call, "010001110 Rm 100", { needs: Feature.v8 }),
    simple("blxns Rm", call, "010001111 Rm 100", { needs: Feature.v8 }),
    simple("cbz Rn, label", jump, "101100 i 1 imm5 Rn:3", compare),
    simple("cbnz Rn, label", jump, "101110 i 1 imm5 Rn:3", compare),
    simple("tbb [Rn, Rm]", tableJump, "111010001101 Rn 11110000 0000 Rm", { operands: { Rn: notSp } }),
    simple("tbh [Rn, Rm, lsl #1]", tableJump, "111010001101 Rn 11110000 0001 Rm", { operands: { Rn: notSp } }),
    simple("it firstcond, #mask", sideEffects, "10111111 firstcond:4 mask:4", {
      operands: { firstcond: range(0, Condition.al), mask: range(1, 15) },
      needs: Feature.thumb2,
      unpredictable: [elseOfAlways],
      outsideItOnly: true,
    }),
  ];
}
