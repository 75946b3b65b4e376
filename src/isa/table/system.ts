/** Hints, barriers, exceptions, special registers and the security extension. */
import { Feature } from "../../target/target.js";
import { inFields, notPc, oneOf, range } from "../codecs.js";
import { type Names, specialRegisters, writableSpecialRegisters } from "../names.js";
import { ALL_FLAGS, type EncodingRow, encoding, type OperationRow, operation, sideEffects, simple } from "../row.js";

const everywhere = { needs: 0 };

function hint(mnemonic: string, number: string): OperationRow {
  return operation(mnemonic, mnemonic, sideEffects, () => [
    encoding("T1", `10111111 ${number} 0000`),
    encoding("T2", `1111001110101111 10000000 0000 ${number}`),
  ]);
}

/** Only mainline cores have FAULTMASK. */
function changeState(mnemonic: string, disables: string): OperationRow {
  const row = (description: string, values: number[], needs: number) =>
    encoding("T1", `10110110011 ${disables} 00 I F`, {
      operands: { masks: inFields("I:F", oneOf(description, values)) },
      needs,
      outsideItOnly: true,
    });
  return operation(mnemonic, `${mnemonic} masks`, sideEffects, () => [
    row("i", [2], 0),
    row("i, f or if", [1, 3], Feature.thumb2),
  ]);
}

function specialRegisterNeeds(name: string): number {
  if (name.endsWith("g")) return Feature.dsp;
  const mainline = /^(basepri|faultmask)/.test(name) ? Feature.thumb2 : 0;
  return mainline | (/lim|_ns/.test(name) ? Feature.v8 : 0);
}

/** One row for each set of features that some of the registers need. */
function byFeatures(names: Names, row: (values: number[], needs: number) => EncodingRow): EncodingRow[] {
  const groups = new Map<number, number[]>();
  for (const [name, value] of names) {
    const needs = specialRegisterNeeds(name);
    groups.set(needs, [...(groups.get(needs) ?? []), value]);
  }
  return Array.from(groups, ([needs, values]) => row(values, needs));
}

function specialRegisterMoves(): OperationRow[] {
  const description = "a special register of this CPU";
  return [
    operation("mrs", "mrs =Rd, source", { ...sideEffects, flagsRead: ALL_FLAGS }, () =>
      byFeatures(specialRegisters, (values, needs) =>
        encoding("T1", "1111001111101111 1000 Rd SYSm:8", {
          operands: { source: inFields("SYSm", oneOf(description, values)) },
          needs,
        }),
      ),
    ),
    operation(
      "msr",
      "msr destination, Rn",
      { ...sideEffects, flagsMaybeWritten: ALL_FLAGS, alwaysSetsFlags: true },
      () =>
        byFeatures(writableSpecialRegisters, (values, needs) => {
          const destination = inFields(
            "mask:SYSm",
            oneOf(description, values, (value) => value ^ 0x200),
          );
          return encoding("T1", "111100111000 Rn 1000 mask:2 00 SYSm:8", { operands: { destination }, needs });
        }),
    ),
  ];
}

export function systemRows(): OperationRow[] {
  const barrier = "1111001110111111 10001111";
  const speculation = { outsideItOnly: true };
  return [
    hint("nop", "0000"),
    hint("yield", "0001"),
    hint("wfe", "0010"),
    hint("wfi", "0011"),
    hint("sev", "0100"),
    simple("csdb", sideEffects, "1111001110101111 10000000 00010100", speculation),
    simple("dbg #imm", sideEffects, "1111001110101111 10000000 1111 imm4"),
    simple("clrex", sideEffects, `${barrier} 0010 1111`, { needs: Feature.baseline }),
    simple("dsb option?15", sideEffects, `${barrier} 0100 option:4`, everywhere),
    simple("dmb option?15", sideEffects, `${barrier} 0101 option:4`, everywhere),
    simple("isb scope?15", sideEffects, `${barrier} 0110 option:4`, {
      ...everywhere,
      operands: { scope: inFields("option", range(0, 15)) },
    }),
    simple("ssbb", sideEffects, `${barrier} 0100 0000`, speculation),
    simple("pssbb", sideEffects, `${barrier} 0100 0100`, speculation),
    simple("svc #imm", sideEffects, "11011111 imm8"),
    simple("bkpt #imm", sideEffects, "10111110 imm8"),
    operation("udf", "udf #imm", sideEffects, () => [
      encoding("T1", "11011110 imm8"),
      encoding("T2", "111101111111 imm4 1010 imm12"),
    ]),
    changeState("cpsie", "0"),
    changeState("cpsid", "1"),
    ...specialRegisterMoves(),
    simple("sg", sideEffects, "1110100101111111 1110100101111111", { needs: Feature.v8 }),
    ...Object.entries({ tt: "00", ttt: "01", tta: "10", ttat: "11" }).map(([mnemonic, variant]) =>
      simple(`${mnemonic} =Rd, Rn`, sideEffects, `111010000100 Rn 1111 Rd ${variant} 000000`, {
        operands: { Rn: notPc },
        needs: Feature.v8,
      }),
    ),
  ];
}
