/** Loads and stores of core registers. */
import { LOW_REGISTERS, LR, PC } from "../../target/registers.js";
import { Feature } from "../../target/target.js";
import {
  anyRegister,
  type Codec,
  coreList,
  inFields,
  listOfOne,
  lowListAndBase,
  lowListWith,
  negative,
  notPc,
  notSp,
  notSpOrPc,
  onlySp,
  range,
  upOrDown,
} from "../codecs.js";
import {
  distinct,
  type EncodingRow,
  encoding,
  type OperationRow,
  operation,
  pure,
  type Restriction,
  sideEffects,
  simple,
} from "../row.js";

const load = { loads: true };
const store = { stores: true };
const orderedLoad = { loads: true, hasSideEffects: true };
const orderedStore = { stores: true, hasSideEffects: true };
const BASE_IS_TRANSFERRED = "a base that is written back cannot also be transferred";

interface Access {
  readonly mnemonic: string;
  readonly sizeBytes: number;
  /** The top five bits of the narrow form with an offset, if there is one. */
  readonly narrowImmediate: string;
  readonly narrowRegister: string;
}

const accesses: readonly Access[] = [
  { mnemonic: "ldr", sizeBytes: 4, narrowImmediate: "01101", narrowRegister: "100" },
  { mnemonic: "ldrh", sizeBytes: 2, narrowImmediate: "10001", narrowRegister: "101" },
  { mnemonic: "ldrb", sizeBytes: 1, narrowImmediate: "01111", narrowRegister: "110" },
  { mnemonic: "ldrsh", sizeBytes: 2, narrowImmediate: "", narrowRegister: "111" },
  { mnemonic: "ldrsb", sizeBytes: 1, narrowImmediate: "", narrowRegister: "011" },
  { mnemonic: "str", sizeBytes: 4, narrowImmediate: "01100", narrowRegister: "000" },
  { mnemonic: "strh", sizeBytes: 2, narrowImmediate: "10000", narrowRegister: "001" },
  { mnemonic: "strb", sizeBytes: 1, narrowImmediate: "01110", narrowRegister: "010" },
];

function narrowOffsets({ mnemonic, sizeBytes, narrowImmediate }: Access): EncodingRow[] {
  if (narrowImmediate === "") return [];
  const offset = range(0, 31 * sizeBytes, sizeBytes);
  const rows = [encoding("T1", `${narrowImmediate} imm5 Rn:3 Rt:3`, { operands: { offset } })];
  if (sizeBytes === 4) {
    const operands = { Rn: onlySp, offset: range(0, 1020, 4) };
    rows.push(encoding("T2", `1001 ${mnemonic === "ldr" ? 1 : 0} Rt:3 imm8`, { operands }));
  }
  return rows;
}

function singleTransfers(access: Access): OperationRow[] {
  const { mnemonic, sizeBytes } = access;
  const loads = mnemonic.startsWith("ld");
  const effects = loads ? load : store;
  const head = `${mnemonic} ${loads ? "=" : ""}Rt`;
  const registers = { Rt: sizeBytes < 4 ? notSpOrPc : loads ? anyRegister : notPc, Rn: notPc };
  const size = sizeBytes === 4 ? "10" : `0${sizeBytes - 1}`;
  const wide = (up: string) => `1111100 ${mnemonic.startsWith("ldrs") ? 1 : 0} ${up} ${size} ${loads ? 1 : 0}`;
  const narrowCount = access.narrowImmediate === "" ? 0 : sizeBytes === 4 ? 2 : 1;
  const imm8Name = `T${narrowCount + 2}`;
  const indexed = (before: string) => () => [
    encoding(imm8Name, `${wide("0")} Rn Rt 1 ${before} U 1 imm8`, {
      operands: { ...registers, offset: upOrDown(8) },
      unpredictable: [distinct(0, 1, BASE_IS_TRANSFERRED)],
    }),
  ];
  const rows = [
    operation(`${mnemonic}.i`, `${head}, [Rn, #offset]`, effects, () => [
      ...narrowOffsets(access),
      encoding(`T${narrowCount + 1}`, `${wide("1")} Rn Rt imm12`, { operands: registers }),
      encoding(imm8Name, `${wide("0")} Rn Rt 1100 imm8`, {
        operands: { ...registers, offset: negative(255) },
        withoutWidthSuffix: true,
      }),
    ]),
    operation(`${mnemonic}.pre`, `${head}, [+Rn, #offset]!`, effects, indexed("1")),
    operation(`${mnemonic}.post`, `${head}, [+Rn], #offset`, effects, indexed("0")),
    operation(`${mnemonic}.r`, `${head}, [Rn, Rm, lsl #amount]`, effects, () => [
      encoding("T1", `0101 ${access.narrowRegister} Rm:3 Rn:3 Rt:3`),
      encoding("T2", `${wide("0")} Rn Rt 000000 imm2 Rm`, { operands: registers }),
    ]),
    simple(
      `${mnemonic}t ${loads ? "=" : ""}Rt, [Rn, #offset]`,
      loads ? orderedLoad : orderedStore,
      `${wide("0")} Rn Rt 1110 imm8`,
      {
        operands: { Rn: notPc },
      },
    ),
  ];
  if (!loads) return rows;
  const literal = (name: string) =>
    encoding(name, `${wide("U")} 1111 Rt imm12`, { operands: { ...registers, literal: upOrDown(12) } });
  return rows.concat(
    operation(`${mnemonic}.lit`, `${head}, literal`, load, () =>
      sizeBytes === 4
        ? [encoding("T1", "01001 Rt:3 imm8", { operands: { literal: range(0, 1020, 4) } }), literal("T2")]
        : [literal("T1")],
    ),
  );
}

function preloads(mnemonic: string, prefix: string): OperationRow[] {
  const operands = { Rn: notPc };
  return [
    operation(`${mnemonic}.i`, `${mnemonic} [Rn, #offset]`, sideEffects, () => [
      encoding("T1", `${prefix} 1001 Rn 1111 imm12`, { operands }),
      encoding("T2", `${prefix} 0001 Rn 1111 1100 imm8`, { operands: { ...operands, offset: negative(255) } }),
    ]),
    operation(`${mnemonic}.r`, `${mnemonic} [Rn, Rm, lsl #amount]`, sideEffects, () => [
      encoding("T1", `${prefix} 0001 Rn 1111 000000 imm2 Rm`, { operands }),
    ]),
    operation(`${mnemonic}.lit`, `${mnemonic} literal`, sideEffects, () => [
      encoding(mnemonic === "pli" ? "T3" : "T1", `${prefix} U 001 1111 1111 imm12`, {
        operands: { literal: upOrDown(12) },
      }),
    ]),
  ];
}

function doubleTransfers(mnemonic: "ldrd" | "strd"): OperationRow[] {
  const loads = mnemonic === "ldrd";
  const head = loads ? "ldrd =Rt, =Rt2" : "strd Rt, Rt2";
  const offset = upOrDown(8, 4);
  const twoResults = loads ? [distinct(0, 1, "the two loads need different registers")] : [];
  const writeBack = [...twoResults, distinct(0, 2, BASE_IS_TRANSFERRED), distinct(1, 2, BASE_IS_TRANSFERRED)];
  const shape = (suffix: string, address: string, bits: string, unpredictable: Restriction[]) =>
    operation(`${mnemonic}.${suffix}`, `${head}, ${address}`, loads ? load : store, () => [
      encoding("T1", `1110100 ${bits} Rt Rt2 imm8`, {
        operands: { Rn: notPc, offset, literal: offset },
        unpredictable,
      }),
    ]);
  const direction = loads ? 1 : 0;
  return [
    shape("i", "[Rn, #offset]", `1 U 1 0 ${direction} Rn`, twoResults),
    shape("pre", "[+Rn, #offset]!", `1 U 1 1 ${direction} Rn`, writeBack),
    shape("post", "[+Rn], #offset", `0 U 1 1 ${direction} Rn`, writeBack),
    ...(loads ? [shape("lit", "literal", "1 U 1 0 1 1111", twoResults)] : []),
  ];
}

function notLrAndPc(position: number): Restriction {
  return { message: "a list cannot load both lr and pc", isBrokenBy: (operands) => operands[position] >> LR === 3 };
}

function multipleTransfers(): OperationRow[] {
  const baseInList: Restriction = {
    message: BASE_IS_TRANSFERRED,
    isBrokenBy: (operands) => ((operands[1] >> operands[0]) & 1) === 1,
  };
  const baseAfterFirst: Restriction = {
    message: "a base that is written back can only be stored first",
    isBrokenBy: (operands) => baseInList.isBrokenBy(operands) && (operands[1] & ((1 << operands[0]) - 1)) !== 0,
  };
  const loadable = coreList(notSp.registerMask, 2);
  const storable = coreList(notSpOrPc.registerMask, 2);
  const wide = (name: string, mode: string, writeBack: 0 | 1, loads: 0 | 1) =>
    encoding(name, `1110100 ${mode} 0 ${writeBack} ${loads} Rn registers:16`, {
      operands: { Rn: notPc, registers: loads ? loadable : storable },
      unpredictable: [...(loads ? [notLrAndPc(1)] : []), ...(writeBack ? [baseInList] : [])],
    });
  const narrow = (loads: 0 | 1, registers: Codec, unpredictable: Restriction[] = []) =>
    encoding("T1", `1100 ${loads} Rn:3 registers:8`, { operands: { registers }, unpredictable });
  const one = ({ registerMask }: Codec) => ({ registers: inFields("Rt", listOfOne(registerMask)) });
  return [
    operation("ldm", "ldm Rn, ={registers}", load, () => [narrow(1, lowListAndBase(true)), wide("T2", "01", 0, 1)]),
    operation("ldm.wb", "ldm +Rn!, ={registers}", load, () => [
      narrow(1, lowListAndBase(false)),
      wide("T2", "01", 1, 1),
    ]),
    operation("stm", "stm Rn, {registers}", store, () => [wide("T2", "01", 0, 0)]),
    operation("stm.wb", "stm +Rn!, {registers}", store, () => [
      narrow(0, coreList(LOW_REGISTERS, 1), [baseAfterFirst]),
      wide("T2", "01", 1, 0),
    ]),
    operation("ldmdb", "ldmdb Rn, ={registers}", load, () => [wide("T1", "10", 0, 1)]),
    operation("ldmdb.wb", "ldmdb +Rn!, ={registers}", load, () => [wide("T1", "10", 1, 1)]),
    operation("stmdb", "stmdb Rn, {registers}", store, () => [wide("T1", "10", 0, 0)]),
    operation("stmdb.wb", "stmdb +Rn!, {registers}", store, () => [wide("T1", "10", 1, 0)]),
    operation("push", "push {registers}", orderedStore, () => [
      encoding("T1", "1011010 M registers:8", { operands: { registers: inFields("M:registers", lowListWith(LR)) } }),
      encoding("T2", "1110100100101101 registers:16", { operands: { registers: storable } }),
      encoding("T3", "1111100001001101 Rt 110100000100", { operands: one(notSpOrPc) }),
    ]),
    operation("pop", "pop ={registers}", orderedLoad, () => [
      encoding("T1", "1011110 P registers:8", { operands: { registers: inFields("P:registers", lowListWith(PC)) } }),
      encoding("T2", "1110100010111101 registers:16", {
        operands: { registers: loadable },
        unpredictable: [notLrAndPc(0)],
      }),
      encoding("T3", "1111100001011101 Rt 101100000100", { operands: one(notSp) }),
    ]),
  ];
}

function exclusivesAndOrdered(): OperationRow[] {
  const status = "the status register must differ from the value and the base";
  const unpredictable = [distinct(0, 1, status), distinct(0, 2, status)];
  const exclusive = { operands: { Rn: notPc, offset: range(0, 1020, 4) }, needs: Feature.baseline };
  const ordered = { operands: { Rn: notPc }, needs: Feature.v8 };
  const loadRow = (mnemonic: string, opcode: string, options: typeof ordered | typeof exclusive) =>
    simple(`${mnemonic} =Rt, [Rn]`, orderedLoad, `111010001101 Rn Rt 1111 ${opcode} 1111`, options);
  const storeRow = (mnemonic: string, opcode: string, options: typeof ordered | typeof exclusive) =>
    simple(`${mnemonic} =Rd, Rt, [Rn]`, orderedStore, `111010001100 Rn Rt 1111 ${opcode} Rd`, {
      ...options,
      unpredictable,
    });
  return [
    simple("ldrex =Rt, [Rn, #offset]", orderedLoad, "111010000101 Rn Rt 1111 imm8", exclusive),
    simple("strex =Rd, Rt, [Rn, #offset]", orderedStore, "111010000100 Rn Rt Rd imm8", { ...exclusive, unpredictable }),
    loadRow("ldrexb", "0100", exclusive),
    loadRow("ldrexh", "0101", exclusive),
    storeRow("strexb", "0100", exclusive),
    storeRow("strexh", "0101", exclusive),
    ...Object.entries({ b: "00", h: "01", "": "10" }).flatMap(([suffix, size]) => [
      loadRow(`lda${suffix}`, `10${size}`, ordered),
      loadRow(`ldaex${suffix}`, `11${size}`, ordered),
      simple(`stl${suffix} Rt, [Rn]`, orderedStore, `111010001100 Rn Rt 1111 10${size} 1111`, ordered),
      storeRow(`stlex${suffix}`, `11${size}`, ordered),
    ]),
  ];
}

export function memoryRows(): OperationRow[] {
  return [
    ...accesses.flatMap(singleTransfers),
    operation("adr", "adr =Rd, literal", pure, () => [
      encoding("T1", "10100 Rd:3 imm8", { operands: { literal: range(0, 1020, 4) } }),
      encoding("T3", "11110 i 1000001111 0 imm3 Rd imm8"),
      encoding("T2", "11110 i 1010101111 0 imm3 Rd imm8", { operands: { literal: negative(4095) } }),
    ]),
    ...doubleTransfers("ldrd"),
    ...doubleTransfers("strd"),
    ...multipleTransfers(),
    ...exclusivesAndOrdered(),
    ...preloads("pld", "11111000"),
    ...preloads("pli", "11111001"),
  ];
}
