/** Takes a mnemonic such as `addseq.w` or `vcvtne.s32.f32` apart. */
import { Condition } from "../../isa/instruction.js";
import { conditionNames } from "../../isa/names.js";
import { type Operation, operationsWithMnemonic } from "../../isa/operations.js";
import { InputError } from "../../support/errors.js";
import { type Respelling, respellings } from "./aliases.js";

export interface Mnemonic {
  /** As written, without suffixes. */
  readonly spelling: string;
  /** The table's name for it. */
  readonly stem: string;
  readonly operations: readonly Operation[];
  readonly setsFlags: boolean;
  readonly condition: number;
  /** 0 unless `.n` or `.w` is given. */
  readonly widthBytes: number;
  readonly respelling: Respelling | null;
}

/** Other spellings, old ones among them. */
// biome-ignore format: a table
const synonyms = new Map(Object.entries({
  ldmia: "ldm", ldmfd: "ldm", stmia: "stm", stmea: "stm", stmfd: "stmdb", ldmea: "ldmdb", vldmia: "vldm", vstmia: "vstm",
  swi: "svc", ldsb: "ldrsb", ldsh: "ldrsh", asl: "lsl", cpy: "mov", neg: "rsb",
  fmrx: "vmrs", fmxr: "vmsr", fmsr: "vmov", fmrs: "vmov", fmdrr: "vmov", fmrrd: "vmov", fcpys: "vmov", fcpyd: "vmov",
  flds: "vldr", fldd: "vldr", fsts: "vstr", fstd: "vstr", fldmias: "vldm", fldmiad: "vldm", fstmias: "vstm",
  fstmiad: "vstm", fldmfds: "vldm", fldmfdd: "vldm", fldmdbs: "vldmdb", fldmdbd: "vldmdb", fstmdbs: "vstmdb",
  fstmdbd: "vstmdb", fstmfds: "vstmdb", fstmfdd: "vstmdb",
}));

/** Moves and transfers say nothing about the data, so any type of the right size may be given, or none. */
const untypedStems = /^v(mov|ldr|str|ldm|stm|push|pop)/;

function withDataType(stem: string, operations: readonly Operation[], dataType: string): readonly Operation[] {
  // An operation with one type may have it written for the source too.
  const isMeant = (type: string): boolean => type === dataType || type + type === dataType;
  if (!untypedStems.test(stem)) return operations.filter((operation) => isMeant(operation.dataType));
  const size = /^(?:\.[fsui]?(32|64))?$/.exec(dataType);
  if (!size) return [];
  return operations.filter(
    (operation) => size[1] === undefined || operation.dataType === "" || operation.dataType.endsWith(size[1]),
  );
}

/** Each way to read a name as a stem, an `s` and a condition, the usual ones first. */
function* readings(name: string): Generator<[string, boolean, number | undefined]> {
  const withCondition: [string, number | undefined][] = [
    [name, Condition.al],
    [name.slice(0, -2), conditionNames.get(name.slice(-2))],
    // Divided syntax has the condition after three letters: `ldreqb`, `addeqs`.
    [name.slice(0, 3) + name.slice(5), conditionNames.get(name.slice(3, 5))],
  ];
  for (const [rest, condition] of withCondition) {
    yield [rest, false, condition];
    if (rest.endsWith("s")) yield [rest.slice(0, -1), true, condition];
  }
}

function analyse(text: string): Mnemonic {
  const [name, ...suffixes] = text.split(".");
  const widthBytes = suffixes[0] === "n" ? 2 : suffixes[0] === "w" ? 4 : 0;
  const dataType = suffixes
    .slice(widthBytes === 0 ? 0 : 1)
    .map((suffix) => `.${suffix}`)
    .join("");
  for (const [spelling, setsFlags, condition] of readings(name)) {
    if (condition === undefined) continue;
    const stem = synonyms.get(spelling) ?? spelling;
    const all = operationsWithMnemonic(stem);
    if (!all.some((operation) => !setsFlags || operation.takesFlagSuffix || /^(cmp|cmn|tst|teq)$/.test(stem))) continue;
    const operations = withDataType(stem, all, dataType);
    const respelling = respellings.get(spelling) ?? respellings.get(stem) ?? null;
    if (operations.length > 0) return { spelling, stem, operations, setsFlags, condition, widthBytes, respelling };
    const types = [...new Set(all.map((operation) => operation.dataType))].filter(Boolean);
    const choices = types.length > 0 ? types.join(", ") : ".n or .w";
    throw new InputError(
      dataType ? `\`${spelling}\` takes ${choices}, not ${dataType}` : `\`${spelling}\` needs a data type: ${choices}`,
    );
  }
  throw new InputError(`unknown instruction \`${text.slice(0, 100)}\``);
}

const known = new Map<string, Mnemonic>();

/** `text` is in lower case. */
export function mnemonicOf(text: string): Mnemonic {
  let mnemonic = known.get(text);
  if (!mnemonic) {
    mnemonic = analyse(text);
    known.set(text, mnemonic);
  }
  return mnemonic;
}
