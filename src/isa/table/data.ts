/** Moves, arithmetic, logic, shifts, extensions and bit fields. */
import { PC, SP } from "../../target/registers.js";
import { Feature } from "../../target/target.js";
import {
  anyRegister,
  codec,
  inFields,
  modified,
  notPc,
  onlySp,
  range,
  rightShiftAmount,
  someShifts,
} from "../codecs.js";
import { ShiftKind } from "../instruction.js";
import {
  ALL_FLAGS,
  type Effects,
  type EncodingOptions,
  type EncodingRow,
  encoding,
  Flag,
  type OperationRow,
  operation,
  pure,
  type Restriction,
  sideEffects,
  simple,
} from "../row.js";

const arithmetic = { flagsWritten: ALL_FLAGS };
const withCarry = { flagsWritten: ALL_FLAGS, flagsRead: Flag.C };
const logical = { flagsWritten: Flag.N | Flag.Z, flagsMaybeWritten: Flag.C };
const shifting = { flagsWritten: Flag.N | Flag.Z | Flag.C };

/** The same bits leave the flags alone inside an IT block. */
const narrow: EncodingOptions = { setsFlags: "outside-it" };
const withModified: EncodingOptions = { operands: { imm: modified } };
const splitRd = inFields("D:Rd", anyRegister);

function both(register: number, first: number, second: number, name: string): Restriction {
  return {
    message: `the two registers cannot both be ${name}`,
    isBrokenBy: (operands) => operands[first] === register && operands[second] === register,
  };
}

const smallShiftIntoSp: Restriction = {
  message: "a result in sp allows only lsl #0 to #3",
  isBrokenBy: (operands) => operands[0] === SP && operands[3] > 3,
};

function immediateBits(opcode: string, flags = "S", Rn = "Rn", Rd = "Rd"): string {
  return `11110 i 0 ${opcode} ${flags} ${Rn} 0 imm3 ${Rd} imm8`;
}

function registerBits(opcode: string, flags = "S", Rn = "Rn", Rd = "Rd"): string {
  return `1110101 ${opcode} ${flags} ${Rn} 0 imm3 ${Rd} imm2 type:2 Rm`;
}

function moves(): OperationRow[] {
  const movwBits = "11110 i 100100 imm4 0 imm3 Rd imm8";
  const halfword = { operands: { imm: inFields("imm4:i:imm3:imm8", range(0, 0xffff)) }, needs: Feature.baseline };
  return [
    operation("mov.i", "mov =Rd, #imm", logical, () => [
      encoding("T1", "00100 Rd:3 imm8", narrow),
      encoding("T2", immediateBits("0010", "S", "1111"), withModified),
      encoding("T3", movwBits, { ...halfword, aliasOf: "movw", mnemonic: "movw" }),
    ]),
    operation("movw", "movw =Rd, #imm", pure, () => [encoding("T3", movwBits, { ...halfword, narrowedBy: "mov.i" })]),
    simple("movt +Rd, #imm", pure, "11110 i 101100 imm4 0 imm3 Rd imm8", halfword),
    operation("mov.r", "mov =Rd, Rm", { flagsWritten: Flag.N | Flag.Z }, () => [
      encoding("T1", "01000110 D Rm Rd:3", { operands: { Rd: splitRd, Rm: anyRegister } }),
      encoding("T2", "0000000000 Rm:3 Rd:3", { setsFlags: "always", outsideItOnly: true }),
      encoding("T3", "1110101 0010 0 1111 0000 Rd 0000 Rm", {
        operands: { Rd: notPc, Rm: notPc },
        unpredictable: [both(SP, 0, 1, "sp")],
      }),
      encoding("T3", "1110101 0010 1 1111 0000 Rd 0000 Rm", { setsFlags: "always" }),
    ]),
    operation("mvn.i", "mvn =Rd, #imm", logical, () => [
      encoding("T1", immediateBits("0011", "S", "1111"), withModified),
    ]),
    operation("mvn.r", "mvn =Rd, Rm, shift", logical, () => [
      encoding("T1", "0100001111 Rm:3 Rd:3", narrow),
      encoding("T2", registerBits("0011", "S", "1111")),
    ]),
  ];
}

/** The rows of addw and subw, which add.i and sub.i also use. */
function plainImmediate(opcode: string, names: [string, string], options: EncodingOptions): EncodingRow[] {
  return [
    encoding(names[0], `11110 i 1 ${opcode} 0 Rn 0 imm3 Rd imm8`, options),
    encoding(names[1], `11110 i 1 ${opcode} 0 1101 0 imm3 Rd imm8`, {
      ...options,
      operands: { Rd: notPc, Rn: onlySp },
    }),
  ];
}

function addAndSubtract(): OperationRow[] {
  const adjustSp = { operands: { Rd: onlySp, imm: range(0, 508, 4) } };
  const fromSp = { operands: { Rd: notPc, Rn: onlySp, imm: modified } };
  const fromSpShifted = { operands: { Rd: notPc, Rn: onlySp }, unpredictable: [smallShiftIntoSp] };
  const addw = (options: EncodingOptions) => plainImmediate("0000", ["T4", "T4 (sp)"], options);
  const subw = (options: EncodingOptions) => plainImmediate("0101", ["T4", "T3 (sp)"], options);
  return [
    operation("add.i", "add =Rd, Rn, #imm", arithmetic, () => [
      encoding("T2", "00110 Rdn:3 imm8", narrow),
      encoding("T1", "0001110 imm3 Rn:3 Rd:3", narrow),
      encoding("T1 (sp)", "10101 Rd:3 imm8", { operands: { Rn: onlySp, imm: range(0, 1020, 4) } }),
      encoding("T2 (sp)", "101100000 imm7", adjustSp),
      encoding("T3", immediateBits("1000"), withModified),
      encoding("T3 (sp)", immediateBits("1000", "S", "1101"), fromSp),
      ...addw({ aliasOf: "addw", mnemonic: "addw" }),
    ]),
    operation("addw", "addw =Rd, Rn, #imm", pure, () => addw({ narrowedBy: "add.i" })),
    operation("add.r", "add =Rd, Rn, Rm, shift", arithmetic, () => [
      encoding("T1", "0001100 Rm:3 Rn:3 Rd:3", narrow),
      encoding("T2", "01000100 DN Rm Rdn:3", {
        operands: { Rd: inFields("DN:Rdn", anyRegister), Rm: anyRegister },
        unpredictable: [both(PC, 0, 2, "pc")],
      }),
      encoding("T1 (sp)", "01000100 DM 1101 Rdm:3", { operands: { Rd: inFields("DM:Rdm", anyRegister), Rn: onlySp } }),
      encoding("T3", registerBits("1000")),
      encoding("T3 (sp)", registerBits("1000", "S", "1101"), fromSpShifted),
    ]),
    operation("sub.i", "sub =Rd, Rn, #imm", arithmetic, () => [
      encoding("T2", "00111 Rdn:3 imm8", narrow),
      encoding("T1", "0001111 imm3 Rn:3 Rd:3", narrow),
      encoding("T1 (sp)", "101100001 imm7", adjustSp),
      encoding("T3", immediateBits("1101"), withModified),
      encoding("T2 (sp)", immediateBits("1101", "S", "1101"), fromSp),
      ...subw({ aliasOf: "subw", mnemonic: "subw" }),
    ]),
    operation("subw", "subw =Rd, Rn, #imm", pure, () => subw({ narrowedBy: "sub.i" })),
    operation("sub.r", "sub =Rd, Rn, Rm, shift", arithmetic, () => [
      encoding("T1", "0001101 Rm:3 Rn:3 Rd:3", narrow),
      encoding("T2", registerBits("1101")),
      encoding("T1 (sp)", registerBits("1101", "S", "1101"), fromSpShifted),
    ]),
    operation("rsb.i", "rsb =Rd, Rn, #imm", arithmetic, () => [
      encoding("T1", "0100001001 Rn:3 Rd:3", narrow),
      encoding("T2", immediateBits("1110"), withModified),
    ]),
    operation("rsb.r", "rsb =Rd, Rn, Rm, shift", arithmetic, () => [encoding("T1", registerBits("1110"))]),
  ];
}

function binary(mnemonic: string, effects: Partial<Effects>, opcode: string, narrowOpcode = ""): OperationRow[] {
  return [
    operation(`${mnemonic}.i`, `${mnemonic} =Rd, Rn, #imm`, effects, () => [
      encoding("T1", immediateBits(opcode), withModified),
    ]),
    operation(`${mnemonic}.r`, `${mnemonic} =Rd, Rn, Rm, shift`, effects, () =>
      narrowOpcode
        ? [encoding("T1", `010000 ${narrowOpcode} Rm:3 Rdn:3`, narrow), encoding("T2", registerBits(opcode))]
        : [encoding("T1", registerBits(opcode))],
    ),
  ];
}

function comparisons(): OperationRow[] {
  const compares = { ...arithmetic, alwaysSetsFlags: true };
  const tests = { ...logical, alwaysSetsFlags: true };
  const immediate = (opcode: string) => immediateBits(opcode, "1", "Rn", "1111");
  const register = (opcode: string) => registerBits(opcode, "1", "Rn", "1111");
  const allowingSp = { operands: { Rn: notPc, imm: modified } };
  const oneHigh: Restriction = {
    message: "one register must be high",
    isBrokenBy: (operands) => (operands[0] | operands[1]) < 8,
  };
  return [
    operation("cmp.i", "cmp Rn, #imm", compares, () => [
      encoding("T1", "00101 Rn:3 imm8"),
      encoding("T2", immediate("1101"), allowingSp),
    ]),
    operation("cmp.r", "cmp Rn, Rm, shift", compares, () => [
      encoding("T1", "0100001010 Rm:3 Rn:3"),
      encoding("T2", "01000101 N Rm Rn:3", {
        operands: { Rn: inFields("N:Rn", notPc), Rm: notPc },
        unpredictable: [oneHigh],
      }),
      encoding("T3", register("1101"), allowingSp),
    ]),
    operation("cmn.i", "cmn Rn, #imm", compares, () => [encoding("T1", immediate("1000"), allowingSp)]),
    operation("cmn.r", "cmn Rn, Rm, shift", compares, () => [
      encoding("T1", "0100001011 Rm:3 Rn:3"),
      encoding("T2", register("1000"), allowingSp),
    ]),
    operation("tst.i", "tst Rn, #imm", tests, () => [encoding("T1", immediate("0000"), withModified)]),
    operation("tst.r", "tst Rn, Rm, shift", tests, () => [
      encoding("T1", "0100001000 Rm:3 Rn:3"),
      encoding("T2", register("0000")),
    ]),
    operation("teq.i", "teq Rn, #imm", tests, () => [encoding("T1", immediate("0100"), withModified)]),
    operation("teq.r", "teq Rn, Rm, shift", tests, () => [encoding("T1", register("0100"))]),
  ];
}

function shifts(mnemonic: string, type: string, narrowOpcode: string): OperationRow[] {
  const operands = { amount: mnemonic === "lsr" || mnemonic === "asr" ? rightShiftAmount : range(1, 31) };
  const wide = `1110101 0010 S 1111 0 imm3 Rd imm2 ${type} Rm`;
  return [
    operation(`${mnemonic}.i`, `${mnemonic} =Rd, Rm, #amount`, shifting, () =>
      mnemonic === "ror"
        ? [encoding("T1", wide, { operands })]
        : [encoding("T1", `000 ${type} imm5 Rm:3 Rd:3`, { ...narrow, operands }), encoding("T2", wide, { operands })],
    ),
    operation(`${mnemonic}.r`, `${mnemonic} =Rd, Rn, Rm`, logical, () => [
      encoding("T1", `010000 ${narrowOpcode} Rm:3 Rdn:3`, narrow),
      encoding("T2", `111110100 ${type} S Rn 1111 Rd 0000 Rm`),
    ]),
  ];
}

/** `kind` is the part of the mnemonic after "xt". */
function extensions(sign: "s" | "u", kind: string, opcode: string, narrowOpcode = ""): OperationRow[] {
  const operands = { rotation: inFields("rotate", range(0, 24, 8)) };
  const dsp = { operands, needs: Feature.dsp };
  const bits = (Rn: string) => `111110100 ${opcode} ${Rn} 1111 Rd 10 rotate:2 Rm`;
  return [
    operation(`${sign}xt${kind}`, `${sign}xt${kind} =Rd, Rm, rotation`, pure, () =>
      narrowOpcode
        ? [encoding("T1", `10110010 ${narrowOpcode} Rm:3 Rd:3`), encoding("T2", bits("1111"), { operands })]
        : [encoding("T1", bits("1111"), dsp)],
    ),
    simple(`${sign}xta${kind} =Rd, Rn, Rm, rotation`, pure, bits("Rn"), dsp),
  ];
}

function byteReversal(mnemonic: string, opcode: string): OperationRow {
  return operation(mnemonic, `${mnemonic} =Rd, Rm`, pure, () => [
    encoding("T1", `10111010 ${opcode} Rm:3 Rd:3`),
    encoding("T2", `111110101001 Rm 1111 Rd 10 ${opcode} Rm`),
  ]);
}

/** A field's width, stored less one, and for bfi and bfc with its lowest bit's number added. */
function fieldWidth(lsbPosition: number, field: "msb" | "widthm1"): EncodingOptions {
  const fits = (width: number, operands: readonly number[]) => width >= 1 && operands[lsbPosition] + width <= 32;
  const bias = (operands: readonly number[]) => (field === "msb" ? operands[lsbPosition] : 0) - 1;
  const width = codec(
    () => "1 to 32 less the lowest bit's number",
    (value, operands) => (fits(value, operands) ? value + bias(operands) : -1),
    (contents, operands) => (fits(contents - bias(operands), operands) ? contents - bias(operands) : Number.NaN),
  );
  return { operands: { width: inFields(field, width) } };
}

function bitFields(): OperationRow[] {
  return [
    simple("bfi +Rd, Rn, #lsb, #width", pure, "111100110110 Rn 0 imm3 Rd imm2 0 msb:5", fieldWidth(2, "msb")),
    simple("bfc +Rd, #lsb, #width", pure, "111100110110 1111 0 imm3 Rd imm2 0 msb:5", fieldWidth(1, "msb")),
    simple("sbfx =Rd, Rn, #lsb, #width", pure, "111100110100 Rn 0 imm3 Rd imm2 0 widthm1:5", fieldWidth(2, "widthm1")),
    simple("ubfx =Rd, Rn, #lsb, #width", pure, "111100111100 Rn 0 imm3 Rd imm2 0 widthm1:5", fieldWidth(2, "widthm1")),
    simple("rbit =Rd, Rm", pure, "111110101001 Rm 1111 Rd 1010 Rm"),
    simple("clz =Rd, Rm", pure, "111110101011 Rm 1111 Rd 1000 Rm"),
    simple("pkhbt =Rd, Rn, Rm, shift", pure, "111010101100 Rn 0 imm3 Rd imm2 type:2 Rm", {
      operands: { shift: someShifts("lsl 0–31", (kind) => kind === ShiftKind.lsl) },
      needs: Feature.dsp,
    }),
    simple("pkhtb =Rd, Rn, Rm, shift", pure, "111010101100 Rn 0 imm3 Rd imm2 type:2 Rm", {
      operands: { shift: someShifts("asr 1–32", (kind) => kind === ShiftKind.asr) },
      needs: Feature.dsp,
    }),
  ];
}

/** They set the Q flag when they saturate. `sh` is the top bit of a shift's type. */
function saturations(mnemonic: string, unsigned: "0" | "1"): OperationRow[] {
  const least = unsigned === "1" ? 0 : 1;
  const bitCount = (count: number) => inFields("sat_imm", range(least, least + count - 1, 1, least));
  const { describe, encode, decode } = someShifts(
    "lsl 0–31 or asr 1–31",
    (kind, amount) => kind === ShiftKind.lsl || (kind === ShiftKind.asr && amount < 32),
  );
  const shift = codec(
    describe,
    (value, operands) => encode(value, operands) >> 1,
    (contents, operands) => decode(contents << 1, operands),
  );
  return [
    simple(
      `${mnemonic} =Rd, #bits, Rn, shift`,
      sideEffects,
      `11110011 ${unsigned} 0 sh 0 Rn 0 imm3 Rd imm2 0 sat_imm:5`,
      {
        operands: { bits: bitCount(32), shift: inFields("imm3:imm2:sh", shift) },
      },
    ),
    simple(`${mnemonic}16 =Rd, #bits, Rn`, sideEffects, `11110011 ${unsigned} 010 Rn 0000 Rd 0000 sat_imm:4`, {
      operands: { bits: bitCount(16) },
      needs: Feature.dsp,
    }),
  ];
}

export function dataRows(): OperationRow[] {
  return [
    moves(),
    addAndSubtract(),
    binary("adc", withCarry, "1010", "0101"),
    binary("sbc", withCarry, "1011", "0110"),
    binary("and", logical, "0000", "0000"),
    binary("bic", logical, "0001", "1110"),
    binary("orr", logical, "0010", "1100"),
    binary("orn", logical, "0011"),
    binary("eor", logical, "0100", "0001"),
    comparisons(),
    shifts("lsl", "00", "0010"),
    shifts("lsr", "01", "0011"),
    shifts("asr", "10", "0100"),
    shifts("ror", "11", "0111"),
    simple("rrx =Rd, Rm", { ...shifting, flagsRead: Flag.C }, "1110101 0010 S 1111 0000 Rd 0011 Rm"),
    extensions("s", "h", "000", "00"),
    extensions("u", "h", "001", "10"),
    extensions("s", "b16", "010"),
    extensions("u", "b16", "011"),
    extensions("s", "b", "100", "01"),
    extensions("u", "b", "101", "11"),
    byteReversal("rev", "00"),
    byteReversal("rev16", "01"),
    byteReversal("revsh", "11"),
    bitFields(),
    saturations("ssat", "0"),
    saturations("usat", "1"),
  ].flat();
}
