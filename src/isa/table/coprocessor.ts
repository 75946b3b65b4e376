/** Generic coprocessor instructions. Each has a second encoding, T2, whose mnemonic has a 2. */
import { notPc, oneOf, upOrDown } from "../codecs.js";
import {
  ALL_FLAGS,
  distinct,
  type Effects,
  encoding,
  type OperationRow,
  operation,
  type Restriction,
  sideEffects,
} from "../row.js";

function rows(two: "" | "2"): OperationRow[] {
  const coproc = oneOf("p0-p9 or p12-p15; p10 and p11 are the FPU", [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 13, 14, 15]);
  const operands = { coproc, Rn: notPc, offset: upOrDown(8, 4), literal: upOrDown(8, 4) };
  const row = (
    name: string,
    text: string,
    bits: string,
    effects: Partial<Effects> = {},
    unpredictable: Restriction[] = [],
  ) =>
    operation(name, `${name.split(".")[0]} coproc, ${text}`, { ...sideEffects, ...effects }, () => [
      encoding(two ? "T2" : "T1", `111 ${two ? 1 : 0} 11 ${bits}`, { operands, unpredictable }),
    ]);
  const transfers = (stem: "ldc" | "stc", long: "" | "l") => {
    const loads = stem === "ldc";
    const shape = (suffix: string, address: string, mode: string, writeBack: 0 | 1, Rn = "Rn") =>
      row(
        `${stem}${two}${long}.${suffix}`,
        `CRd, ${address}`,
        `0 ${mode} ${long ? 1 : 0} ${writeBack} ${loads ? 1 : 0} ${Rn} CRd coproc:4 imm8`,
        { loads, stores: !loads },
      );
    return [
      shape("i", "[Rn, #offset]", "1 U", 0),
      shape("pre", "[+Rn, #offset]!", "1 U", 1),
      shape("post", "[+Rn], #offset", "0 U", 1),
      shape("unindexed", "[Rn], {option}", "0 1", 0),
      ...(loads ? [shape("lit", "literal", "1 U", 0, "1111")] : []),
    ];
  };
  const move = (toCore: 0 | 1, Rt: string) => `10 opc1:3 ${toCore} CRn ${Rt} coproc:4 opc2:3 1 CRm`;
  return [
    row(`cdp${two}`, "#opc1, CRd, CRn, CRm, #opc2", "10 opc1:4 CRn CRd coproc:4 opc2:3 0 CRm"),
    row(`mcr${two}`, "#opc1, Rt, CRn, CRm, #opc2?0", move(0, "Rt")),
    row(`mrc${two}`, "#opc1, =Rt, CRn, CRm, #opc2?0", move(1, "Rt")),
    row(`mrc${two}.flags`, "#opc1, 'APSR_nzcv', CRn, CRm, #opc2?0", move(1, "1111"), {
      flagsWritten: ALL_FLAGS,
      alwaysSetsFlags: true,
    }),
    row(`mcrr${two}`, "#opc1, Rt, Rt2, CRm", "000100 Rt2 Rt coproc:4 opc1:4 CRm"),
    row(`mrrc${two}`, "#opc1, =Rt, =Rt2, CRm", "000101 Rt2 Rt coproc:4 opc1:4 CRm", {}, [
      distinct(2, 3, "the two results need different registers"),
    ]),
    ...transfers("ldc", ""),
    ...transfers("ldc", "l"),
    ...transfers("stc", ""),
    ...transfers("stc", "l"),
  ];
}

export function coprocessorRows(): OperationRow[] {
  return [...rows(""), ...rows("2")];
}
