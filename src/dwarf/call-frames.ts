/**
 * The contents of `.debug_frame` and `.eh_frame`: how to find the caller's registers at each address. DWARF 5, section
 * 6.4, and the Linux Standard Base's changes for `.eh_frame`.
 */
import { Label, type SourceItem } from "../layout/program.js";
import { encodeLeb128 } from "../support/leb128.js";
import { D0, LR, S0, SP } from "../target/registers.js";
import { between, type Distance, DwarfWriter } from "./writer.js";

/** Offsets of saved registers are multiples of this. */
export const DATA_ALIGNMENT = -4;
const CODE_ALIGNMENT = 2;

export function dwarfRegister(register: number): number {
  return register >= D0 ? 256 + register - D0 : register >= S0 ? 64 + register - S0 : register;
}

const unsigned = (value: number): number[] => encodeLeb128(BigInt(value), false);
const factored = (offsetBytes: number): number[] => encodeLeb128(BigInt(offsetBytes / DATA_ALIGNMENT), true);

/** The bytes of each call-frame instruction. Registers have DWARF's numbers; the CFA is sp at the call. */
export const frameRules = {
  cfa: (register: number, offsetBytes: number): number[] =>
    offsetBytes < 0
      ? [0x12, ...unsigned(register), ...factored(offsetBytes)]
      : [0x0c, ...unsigned(register), ...unsigned(offsetBytes)],
  cfaRegister: (register: number): number[] => [0x0d, ...unsigned(register)],
  cfaOffset: (offsetBytes: number): number[] =>
    offsetBytes < 0 ? [0x13, ...factored(offsetBytes)] : [0x0e, ...unsigned(offsetBytes)],
  /** The register is stored at this offset from the CFA. */
  savedAt: (register: number, offsetBytes: number): number[] =>
    offsetBytes > 0
      ? [0x11, ...unsigned(register), ...factored(offsetBytes)]
      : [
          ...(register < 64 ? [0x80 | register] : [0x05, ...unsigned(register)]),
          ...unsigned(offsetBytes / DATA_ALIGNMENT),
        ],
  valueAt: (register: number, offsetBytes: number): number[] => [0x15, ...unsigned(register), ...factored(offsetBytes)],
  savedIn: (register: number, holder: number): number[] => [0x09, ...unsigned(register), ...unsigned(holder)],
  restored: (register: number): number[] => (register < 64 ? [0xc0 | register] : [0x06, ...unsigned(register)]),
  lost: (register: number): number[] => [0x07, ...unsigned(register)],
  unchanged: (register: number): number[] => [0x08, ...unsigned(register)],
  rememberState: (): number[] => [0x0a],
  restoreState: (): number[] => [0x0b],
};

/** `encoding` is a DW_EH_PE value for which `isPointerEncoding` holds. */
export interface EncodedPointer {
  readonly encoding: number;
  readonly label: Label;
}

export interface Frame {
  /** Labels without the Thumb bit. */
  readonly start: Label;
  readonly end: Label;
  /** In order of address. Each holds from its label on. */
  readonly steps: readonly { readonly label: Label; readonly rule: readonly number[] }[];
  /** Without the usual first rule, that the CFA is sp. */
  readonly isSimple?: boolean;
  readonly returnRegister?: number;
  /** These three matter only in `.eh_frame`. */
  readonly isSignalFrame?: boolean;
  readonly personality?: EncodedPointer;
  readonly languageData?: EncodedPointer;
}

const PC_RELATIVE = 0x10;
const PC_RELATIVE_WORD = 0x1b;

/** A word, absolute or from the pc, direct or not. */
export function isPointerEncoding(encoding: number): boolean {
  return [0x00, 0x03, 0x0b].includes(encoding & 0x6f);
}

function writePointer(writer: DwarfWriter, { encoding, label }: EncodedPointer): void {
  writer.value(encoding & PC_RELATIVE ? between(writer.label(), label) : label, 4);
}

function writeCommonEntry(writer: DwarfWriter, frame: Frame, isForExceptions: boolean): void {
  const { personality, languageData } = frame;
  writer.value(isForExceptions ? 0 : 0xffffffff, 4);
  writer.bytes(1);
  const augmentation = `z${personality ? "P" : ""}${languageData ? "L" : ""}R${frame.isSignalFrame ? "S" : ""}`;
  writer.string(isForExceptions ? augmentation : "");
  writer.unsigned(CODE_ALIGNMENT);
  writer.signed(DATA_ALIGNMENT);
  writer.bytes(frame.returnRegister ?? LR);
  if (isForExceptions) {
    writer.unsigned((personality ? 5 : 0) + (languageData ? 1 : 0) + 1);
    if (personality) {
      writer.bytes(personality.encoding);
      writePointer(writer, personality);
    }
    writer.bytes(...(languageData ? [languageData.encoding] : []), PC_RELATIVE_WORD);
  }
  if (!frame.isSimple) writer.bytes(...frameRules.cfa(SP, 0));
  writer.align(4);
}

function writeAdvance(writer: DwarfWriter, from: Label, to: Label, distance: Distance): void {
  const bytes = from === to ? 0 : distance(from, to);
  const units = bytes === null ? null : Math.floor(bytes / CODE_ALIGNMENT);
  if (units === 0) return;
  if (units !== null && units < 0x40) writer.bytes(0x40 | units);
  else if (units !== null && units <= 0xff) writer.bytes(0x02, units);
  else {
    writer.bytes(0x04);
    writer.value({ operator: "/", left: between(from, to), right: BigInt(CODE_ALIGNMENT) }, 4);
  }
}

function writeFrameEntry(
  writer: DwarfWriter,
  frame: Frame,
  common: Label,
  isForExceptions: boolean,
  distance: Distance,
): void {
  writer.value(isForExceptions ? between(common, writer.label()) : common, 4);
  writePointer(writer, { encoding: isForExceptions ? PC_RELATIVE_WORD : 0, label: frame.start });
  writer.value(between(frame.start, frame.end), 4);
  if (isForExceptions) {
    writer.unsigned(frame.languageData ? 4 : 0);
    if (frame.languageData) writePointer(writer, frame.languageData);
  }
  let reached = frame.start;
  for (const { label, rule } of frame.steps) {
    writeAdvance(writer, reached, label, distance);
    for (const byte of rule) writer.bytes(byte);
    reached = label;
  }
  writer.align(4);
}

export function writeCallFrames(
  frames: readonly Frame[],
  section: ".debug_frame" | ".eh_frame",
  distance: Distance = () => null,
): SourceItem[] {
  const writer = new DwarfWriter();
  const isForExceptions = section === ".eh_frame";
  const commonEntries = new Map<string, Label>();
  writer.align(4);
  for (const frame of frames) {
    const { isSimple, returnRegister, isSignalFrame, personality, languageData } = frame;
    const key = [
      isSimple,
      returnRegister,
      isSignalFrame,
      personality?.encoding,
      personality?.label.name,
      languageData?.encoding,
    ].join();
    const common = commonEntries.get(key) ?? new Label();
    if (!commonEntries.has(key)) {
      commonEntries.set(key, writer.label(common));
      writer.withLength(() => writeCommonEntry(writer, frame, isForExceptions));
    }
    writer.withLength(() => writeFrameEntry(writer, frame, common, isForExceptions, distance));
  }
  return writer.finish();
}
