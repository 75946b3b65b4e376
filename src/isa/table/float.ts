/** FPv4 and FPv5. A single-precision unit can still load, store and move its registers in pairs. */
import { S0 } from "../../target/registers.js";
import { Feature } from "../../target/target.js";
import { codec, doubleList, inFields, notPc, range, singleList, tied, upOrDown } from "../codecs.js";
import {
  ALL_FLAGS,
  distinct,
  type Effects,
  type EncodingOptions,
  encoding,
  Flag,
  type OperationRow,
  operation,
  pure,
  sideEffects,
  simple,
} from "../row.js";

const { singleFloat, doubleFloat, fpv5 } = Feature;
const anyFpu = { needs: singleFloat };

interface Precision {
  readonly type: "f32" | "f64";
  /** The initial of its registers' names. */
  readonly bank: "S" | "D";
  /** Bits 11 to 8. */
  readonly size: string;
  readonly needs: number;
}

const single: Precision = { type: "f32", bank: "S", size: "1010", needs: singleFloat };
const double: Precision = { type: "f64", bank: "D", size: "1011", needs: singleFloat | doubleFloat };

function named(
  name: string,
  syntax: string,
  effects: Partial<Effects>,
  encodingName: string,
  bits: string,
  options: EncodingOptions,
): OperationRow {
  return operation(name, syntax, effects, () => [encoding(encodingName, bits, options)]);
}

function arithmetic({ type, bank, size, needs }: Precision): OperationRow[] {
  const row = (mnemonic: string, access: string, name: string, opcode: string, negated: 0 | 1) =>
    named(
      `${mnemonic}.${type}`,
      `${mnemonic}.${type} ${access}${bank}d, ${bank}n, ${bank}m`,
      pure,
      name,
      `11101110 ${opcode[0]} D ${opcode.slice(1)} Vn Vd ${size} N ${negated} M 0 Vm`,
      { needs },
    );
  return [
    row("vmla", "+", "T1", "000", 0),
    row("vmls", "+", "T1", "000", 1),
    row("vnmls", "+", "T1", "001", 0),
    row("vnmla", "+", "T1", "001", 1),
    row("vmul", "=", "T1", "010", 0),
    row("vnmul", "=", "T2", "010", 1),
    row("vadd", "=", "T1", "011", 0),
    row("vsub", "=", "T1", "011", 1),
    row("vdiv", "=", "T1", "100", 0),
    row("vfnms", "+", "T1", "101", 0),
    row("vfnma", "+", "T1", "101", 1),
    row("vfma", "+", "T1", "110", 0),
    row("vfms", "+", "T1", "110", 1),
  ];
}

function unaryBits(opcode: string, size: string, variant: string, prefix = "1110"): string {
  return `${prefix} 11101 D 11 ${opcode} Vd ${size} ${variant} 1 M 0 Vm`;
}

function unary({ type, bank, size, needs }: Precision): OperationRow[] {
  const row = (mnemonic: string, opcode: string, variant: string, extra = 0) =>
    simple(`${mnemonic}.${type} =${bank}d, ${bank}m`, pure, unaryBits(opcode, size, variant), { needs: needs | extra });
  const compares = (mnemonic: string, signals: string) => [
    simple(`${mnemonic}.${type} ${bank}d, ${bank}m`, sideEffects, unaryBits("0100", size, signals), { needs }),
    named(
      `${mnemonic}.${type}.zero`,
      `${mnemonic}.${type} ${bank}d, '#0'`,
      sideEffects,
      "T2",
      `111011101 D 110101 Vd ${size} ${signals} 1000000`,
      { needs },
    ),
  ];
  return [
    row("vmov", "0000", "0"),
    row("vabs", "0000", "1"),
    row("vneg", "0001", "0"),
    row("vsqrt", "0001", "1"),
    row("vrintr", "0110", "0", fpv5),
    row("vrintz", "0110", "1", fpv5),
    row("vrintx", "0111", "0", fpv5),
    ...compares("vcmp", "0"),
    ...compares("vcmpe", "1"),
    named(
      `vmov.${type}.i`,
      `vmov.${type} =${bank}d, #float`,
      pure,
      "T1",
      `111011101 D 11 imm4H Vd ${size} 0000 imm4L`,
      {
        operands: { float: inFields("imm4H:imm4L", range(0, 255)) },
        needs,
      },
    ),
  ];
}

/** FPv5's additions in the unconditional space, which cannot be inside an IT block. */
function unconditional({ type, bank, size, needs }: Precision): OperationRow[] {
  const options = { needs: needs | fpv5, outsideItOnly: true };
  const { N, Z, V } = Flag;
  const ternary = (mnemonic: string, opcode: string, variant: string, flagsRead = 0) =>
    simple(
      `${mnemonic}.${type} =${bank}d, ${bank}n, ${bank}m`,
      { flagsRead },
      `11111110 ${opcode} Vn Vd ${size} N ${variant} M 0 Vm`,
      options,
    );
  return [
    ternary("vseleq", "0 D 00", "0", Z),
    ternary("vselvs", "0 D 01", "0", V),
    ternary("vselge", "0 D 10", "0", N | V),
    ternary("vselgt", "0 D 11", "0", N | Z | V),
    ternary("vmaxnm", "1 D 00", "0"),
    ternary("vminnm", "1 D 00", "1"),
    ...Object.entries({ a: "00", n: "01", p: "10", m: "11" }).flatMap(([mode, rounding]) => [
      simple(`vrint${mode}.${type} =${bank}d, ${bank}m`, pure, unaryBits(`10${rounding}`, size, "0", "1111"), options),
      simple(`vcvt${mode}.u32.${type} =Sd, ${bank}m`, pure, unaryBits(`11${rounding}`, size, "0", "1111"), options),
      simple(`vcvt${mode}.s32.${type} =Sd, ${bank}m`, pure, unaryBits(`11${rounding}`, size, "1", "1111"), options),
    ]),
  ];
}

function conversions({ type, bank, size, needs }: Precision): OperationRow[] {
  const row = (syntax: string, opcode: string, variant: string) =>
    simple(syntax, pure, unaryBits(opcode, size, variant), { needs });
  const other = type === "f32" ? double : single;
  return [
    row(`vcvt.${type}.u32 =${bank}d, Sm`, "1000", "0"),
    row(`vcvt.${type}.s32 =${bank}d, Sm`, "1000", "1"),
    row(`vcvt.u32.${type} =Sd, ${bank}m`, "1100", "1"),
    row(`vcvt.s32.${type} =Sd, ${bank}m`, "1101", "1"),
    row(`vcvtr.u32.${type} =Sd, ${bank}m`, "1100", "0"),
    row(`vcvtr.s32.${type} =Sd, ${bank}m`, "1101", "0"),
    row(`vcvtb.${type}.f16 =${bank}d, Sm`, "0010", "0"),
    row(`vcvtt.${type}.f16 =${bank}d, Sm`, "0010", "1"),
    row(`vcvtb.f16.${type} +Sd, ${bank}m`, "0011", "0"),
    row(`vcvtt.f16.${type} +Sd, ${bank}m`, "0011", "1"),
    simple(`vcvt.${other.type}.${type} =${other.bank}d, ${bank}m`, pure, unaryBits("0111", size, "1"), {
      needs: double.needs,
    }),
  ];
}

/** In place. The field holds the number of bits before the binary point. */
function fixedPointConversions({ type, bank, size, needs }: Precision): OperationRow[] {
  return ["s16", "u16", "s32", "u32"].flatMap((fixed) => {
    const width = Number(fixed.slice(1));
    const least = width === 16 ? 0 : 1;
    const fbits = codec(
      () => `${least}–${width}`,
      (value) => (value >= least && value <= width ? width - value : -1),
      (contents) => (contents <= width ? width - contents : Number.NaN),
    );
    return [`${type}.${fixed}`, `${fixed}.${type}`].map((types, toFixed) => {
      const bits = `111011101 D 111 ${toFixed} 1 ${fixed[0] === "u" ? 1 : 0} Vd ${size} ${least} 1 i 0 imm4`;
      const operands = { [`${bank}m`]: tied, fbits: inFields("imm4:i", fbits) };
      return named(`vcvt.${types}.fixed`, `vcvt.${types} =${bank}d, ${bank}m, #fbits`, pure, "T1", bits, {
        operands,
        needs,
      });
    });
  });
}

function loadsAndStores({ type, bank, size }: Precision): OperationRow[] {
  const name = type === "f64" ? "T1" : "T2";
  const offset = upOrDown(8, 4);
  const options = { operands: { Rn: notPc, offset, literal: offset }, needs: singleFloat };
  const bits = (loads: 0 | 1, Rn: string) => `11101101 U D 0 ${loads} ${Rn} Vd ${size} imm8`;
  return [
    named(`vldr.${type}`, `vldr =${bank}d, [Rn, #offset]`, { loads: true }, name, bits(1, "Rn"), options),
    named(`vldr.${type}.lit`, `vldr =${bank}d, literal`, { loads: true }, name, bits(1, "1111"), options),
    named(`vstr.${type}`, `vstr ${bank}d, [Rn, #offset]`, { stores: true }, name, bits(0, "Rn"), options),
  ];
}

function multipleTransfers(): OperationRow[] {
  const row = (name: string, syntax: string, effects: Partial<Effects>, mode: string) =>
    operation(name, syntax, effects, () => [
      encoding("T1", `1110110 ${mode} Vd 1011 imm8`, { operands: { Rn: notPc, floats: doubleList }, ...anyFpu }),
      encoding("T2", `1110110 ${mode} Vd 1010 imm8`, { operands: { Rn: notPc, floats: singleList }, ...anyFpu }),
    ]);
  const lazy = { operands: { Rn: notPc }, needs: Feature.v8 | Feature.thumb2 };
  return [
    row("vldm", "vldm Rn, ={floats}", { loads: true }, "01 D 01 Rn"),
    row("vldm.wb", "vldm +Rn!, ={floats}", { loads: true }, "01 D 11 Rn"),
    row("vldmdb.wb", "vldmdb +Rn!, ={floats}", { loads: true }, "10 D 11 Rn"),
    row("vstm", "vstm Rn, {floats}", { stores: true }, "01 D 00 Rn"),
    row("vstm.wb", "vstm +Rn!, {floats}", { stores: true }, "01 D 10 Rn"),
    row("vstmdb.wb", "vstmdb +Rn!, {floats}", { stores: true }, "10 D 10 Rn"),
    row("vpop", "vpop ={floats}", { loads: true, ...sideEffects }, "01 D 11 1101"),
    row("vpush", "vpush {floats}", { stores: true, ...sideEffects }, "10 D 10 1101"),
    simple("vlldm Rn", { loads: true, ...sideEffects }, "111011000011 Rn 0000101000000000", lazy),
    simple("vlstm Rn", { stores: true, ...sideEffects }, "111011000010 Rn 0000101000000000", lazy),
  ];
}

function coreMoves(): OperationRow[] {
  const move = (name: string, syntax: string, bits: string, options: EncodingOptions = {}, effects = pure) =>
    named(name, syntax, effects, "T1", bits, { ...anyFpu, ...options });
  const unpredictable = [distinct(0, 1, "the two results need different registers")];
  const { encode, decode } = range(S0, S0 + 30, 1, S0);
  const pair = (firstPosition: number) => ({
    Sm: inFields(
      "Vm:M",
      codec(() => "s0-s30", encode, decode),
    ),
    Sm1: inFields(
      "-",
      codec(
        () => "the register after the one before it",
        (register, operands) => (register === operands[firstPosition] + 1 ? 0 : -1),
        (_, operands) => operands[firstPosition] + 1,
      ),
    ),
  });
  const setsFlags = { ...sideEffects, flagsWritten: ALL_FLAGS, alwaysSetsFlags: true };
  return [
    move("vmov.from-core", "vmov =Sn, Rt", "111011100000 Vn Rt 1010 N 0010000"),
    move("vmov.to-core", "vmov =Rt, Sn", "111011100001 Vn Rt 1010 N 0010000"),
    move("vmov.from-core.f64", "vmov =Dm, Rt, Rt2", "111011000100 Rt2 Rt 101100 M 1 Vm"),
    move("vmov.to-core.f64", "vmov =Rt, =Rt2, Dm", "111011000101 Rt2 Rt 101100 M 1 Vm", { unpredictable }),
    move("vmov.from-core.pair", "vmov =Sm, =Sm1, Rt, Rt2", "111011000100 Rt2 Rt 101000 M 1 Vm", { operands: pair(0) }),
    move("vmov.to-core.pair", "vmov =Rt, =Rt2, Sm, Sm1", "111011000101 Rt2 Rt 101000 M 1 Vm", {
      operands: pair(2),
      unpredictable,
    }),
    move("vmov.from-core.lane", "vmov.32 +Dd[H], Rt", "1110111000 H 0 Vd Rt 1011 D 0010000"),
    move("vmov.to-core.lane", "vmov.32 =Rt, Dn[H]", "1110111000 H 1 Vn Rt 1011 N 0010000"),
    move("vmrs", "vmrs =Rt, 'fpscr'", "1110111011110001 Rt 101000010000", {}, sideEffects),
    move("vmrs.flags", "vmrs 'APSR_nzcv', 'fpscr'", "1110111011110001 1111 101000010000", {}, setsFlags),
    move("vmsr", "vmsr 'fpscr', Rt", "1110111011100001 Rt 101000010000", {}, sideEffects),
  ];
}

export function floatRows(): OperationRow[] {
  const byPrecision = [arithmetic, unary, unconditional, conversions, fixedPointConversions, loadsAndStores];
  return [...byPrecision.flatMap((rows) => [...rows(single), ...rows(double)]), ...multipleTransfers(), ...coreMoves()];
}
