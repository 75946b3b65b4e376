/** Multiplication, division, and the DSP extension's parallel and saturating arithmetic. */
import { Feature } from "../../target/target.js";
import {
  distinct,
  type Effects,
  encoding,
  Flag,
  type OperationRow,
  operation,
  pure,
  sideEffects,
  simple,
} from "../row.js";

const dsp = { needs: Feature.dsp };
const division = { needs: Feature.baseline };
const twoResults = [distinct(0, 1, "the two results need different registers")];

/** `access` is "=" for a product and "+" for a running sum. */
function long(mnemonic: string, access: string, opcode: string, variant: string, needs: number): OperationRow {
  const bits = `111110111 ${opcode} Rn RdLo RdHi ${variant} Rm`;
  return simple(`${mnemonic} ${access}RdLo, ${access}RdHi, Rn, Rm`, pure, bits, { needs, unpredictable: twoResults });
}

function accumulating(mnemonic: string, opcode: string, variant: string, effects: Partial<Effects>): OperationRow {
  return simple(`${mnemonic} =Rd, Rn, Rm, Ra`, effects, `111110110 ${opcode} Rn Ra Rd 00 ${variant} Rm`, dsp);
}

function product(mnemonic: string, opcode: string, variant: string, effects: Partial<Effects> = pure): OperationRow {
  return simple(`${mnemonic} =Rd, Rn, Rm`, effects, `111110110 ${opcode} Rn 1111 Rd 00 ${variant} Rm`, dsp);
}

/** Those that can overflow set the Q flag, which is a side effect. */
function dspMultiplies(): OperationRow[] {
  const halves = Object.entries({ bb: "00", bt: "01", tb: "10", tt: "11" }).flatMap(([suffix, variant]) => [
    product(`smul${suffix}`, "001", variant),
    accumulating(`smla${suffix}`, "001", variant, sideEffects),
    long(`smlal${suffix}`, "+", "100", `10${variant}`, Feature.dsp),
  ]);
  const pairs = ["0", "1"].flatMap((bit, index) => {
    const [exchanged, half, rounded] = index === 0 ? ["", "b", ""] : ["x", "t", "r"];
    return [
      product(`smuad${exchanged}`, "010", `0${bit}`, sideEffects),
      accumulating(`smlad${exchanged}`, "010", `0${bit}`, sideEffects),
      product(`smulw${half}`, "011", `0${bit}`),
      accumulating(`smlaw${half}`, "011", `0${bit}`, sideEffects),
      product(`smusd${exchanged}`, "100", `0${bit}`),
      accumulating(`smlsd${exchanged}`, "100", `0${bit}`, sideEffects),
      product(`smmul${rounded}`, "101", `0${bit}`),
      accumulating(`smmla${rounded}`, "101", `0${bit}`, pure),
      accumulating(`smmls${rounded}`, "110", `0${bit}`, pure),
      long(`smlald${exchanged}`, "+", "100", `110${bit}`, Feature.dsp),
      long(`smlsld${exchanged}`, "+", "101", `110${bit}`, Feature.dsp),
    ];
  });
  return [
    ...halves,
    ...pairs,
    product("usad8", "111", "00"),
    accumulating("usada8", "111", "00", pure),
    long("umaal", "+", "110", "0110", Feature.dsp),
  ];
}

/** The plain signed and unsigned ones set the GE flags, which `sel` reads. */
function parallelArithmetic(): OperationRow[] {
  const prefixes = Object.entries({ s: "000", q: "001", sh: "010", u: "100", uq: "101", uh: "110" });
  const kinds = Object.entries({ add8: "000", add16: "001", asx: "010", sub8: "100", sub16: "101", sax: "110" });
  return prefixes.flatMap(([prefix, variant]) =>
    kinds.map(([kind, opcode]) => {
      const effects = prefix === "s" || prefix === "u" ? sideEffects : pure;
      return simple(`${prefix}${kind} =Rd, Rn, Rm`, effects, `111110101 ${opcode} Rn 1111 Rd 0 ${variant} Rm`, dsp);
    }),
  );
}

export function multiplyRows(): OperationRow[] {
  return [
    operation("mul", "mul =Rd, Rn, Rm", { flagsWritten: Flag.N | Flag.Z }, () => [
      encoding("T1", "0100001101 Rn:3 Rdm:3", { setsFlags: "outside-it" }),
      encoding("T2", "111110110000 Rn 1111 Rd 0000 Rm", { withoutWidthSuffix: true }),
    ]),
    simple("mla =Rd, Rn, Rm, Ra", pure, "111110110000 Rn Ra Rd 0000 Rm"),
    simple("mls =Rd, Rn, Rm, Ra", pure, "111110110000 Rn Ra Rd 0001 Rm"),
    long("smull", "=", "000", "0000", Feature.thumb2),
    long("umull", "=", "010", "0000", Feature.thumb2),
    long("smlal", "+", "100", "0000", Feature.thumb2),
    long("umlal", "+", "110", "0000", Feature.thumb2),
    simple("sdiv =Rd, Rn, Rm", pure, "111110111001 Rn 1111 Rd 1111 Rm", division),
    simple("udiv =Rd, Rn, Rm", pure, "111110111011 Rn 1111 Rd 1111 Rm", division),
    ...dspMultiplies(),
    ...parallelArithmetic(),
    ...Object.entries({ qadd: "00", qdadd: "01", qsub: "10", qdsub: "11" }).map(([mnemonic, opcode]) =>
      simple(`${mnemonic} =Rd, Rm, Rn`, sideEffects, `111110101000 Rn 1111 Rd 10 ${opcode} Rm`, dsp),
    ),
    simple("sel =Rd, Rn, Rm", sideEffects, "111110101010 Rn 1111 Rd 1000 Rm", dsp),
  ];
}
