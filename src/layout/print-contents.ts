/** The instructions and data of one section as lines of assembly, each with its offset. */
import { RelocationType, SectionType } from "../elf/constants.js";
import type { ObjectSection, ObjectSymbol, Relocation } from "../elf/object.js";
import { type Decoded, decode, readInstruction } from "../isa/decode.js";
import { itConditions } from "../isa/effects.js";
import { printAs } from "../isa/print.js";
import type { Target } from "../target/target.js";
import { literalBase } from "./pieces.js";
import { isMapping, offsetOfSymbol, type PlaceNames, quotedBytes } from "./print-names.js";

export interface Line {
  readonly offsetBytes: number;
  readonly sizeBytes: number;
  /** Null for plain data, which is spelled once every label that may cut it is known. */
  readonly text: string | null;
}

const { ABS32, REL32, TARGET1, TLS_LE32, THM_CALL, THM_JUMP24, THM_JUMP19, THM_MOVW_ABS_NC, THM_MOVT_ABS } =
  RelocationType;
const wordSuffixes = new Map<number, string>([
  [ABS32, ""],
  [REL32, "-."],
  [TARGET1, "(target1)"],
  [TLS_LE32, "(tpoff)"],
]);
const BYTES_PER_LINE = 16;
const CHARACTERS_PER_LINE = 64;

export class ContentPrinter {
  readonly lines: Line[] = [];
  private readonly relocations = new Map<number, Relocation>();
  private readonly spelledOut = new Set<Relocation>();
  private readonly localFunctions = new Map<number, ObjectSymbol>();
  private readonly bytes: Buffer;

  constructor(
    private readonly section: ObjectSection,
    symbols: readonly ObjectSymbol[],
    private readonly names: PlaceNames,
    private readonly target: Target,
  ) {
    this.bytes = Buffer.from(section.bytes.buffer, section.bytes.byteOffset, section.bytes.length);
    for (const relocation of section.relocations) this.relocations.set(relocation.offsetBytes, relocation);
    for (const symbol of symbols) {
      if (symbol.type === "function" && symbol.binding === "local")
        this.localFunctions.set(offsetOfSymbol(symbol), symbol);
    }
    const marks = [{ name: "$d", value: 0 }, ...symbols.filter(isMapping)];
    let pending = 0;
    marks.forEach(({ name, value }, index) => {
      const endBytes = marks[index + 1]?.value ?? section.sizeBytes;
      const first = pending;
      while (pending < section.relocations.length && section.relocations[pending].offsetBytes < endBytes) pending++;
      if (name === "$t") this.addCode(value, endBytes);
      else this.addData(value, endBytes, section.relocations.slice(first, pending));
    });
  }

  /** Directives for the relocations that no operand stands for. */
  otherRelocations(): string[] {
    const typeNames = new Map<number, string>(
      Object.entries(RelocationType).map(([name, type]) => [type, `R_ARM_${name}`]),
    );
    return this.section.relocations
      .filter((relocation) => !this.spelledOut.has(relocation))
      .map(({ offsetBytes, type, symbol }) => {
        const place = this.names.of(this.section, offsetBytes);
        return `.reloc ${place}, ${typeNames.get(type) ?? type}${symbol ? `, ${this.names.ofSymbol(symbol, 0)}` : ""}`;
      });
  }

  dataText(offsetBytes: number, endBytes: number): string[] {
    const bytes = this.bytes.subarray(offsetBytes, endBytes);
    if (this.section.type === SectionType.nobits || bytes.every((byte) => byte === 0))
      return [`.zero ${endBytes - offsetBytes}`];
    const readableCount = bytes.reduce((count, byte) => count + (byte >= 0x20 && byte < 0x7f ? 1 : 0), 0);
    const isText = bytes.length !== 4 && readableCount >= bytes.length * 0.7;
    const isWords = offsetBytes % 4 === 0 && bytes.length % 4 === 0;
    const stepBytes = isText ? CHARACTERS_PER_LINE : BYTES_PER_LINE;
    return Array.from({ length: Math.ceil(bytes.length / stepBytes) }, (_, line) => {
      const part = bytes.subarray(line * stepBytes, (line + 1) * stepBytes);
      if (isText) return `.ascii ${quotedBytes(part)}`;
      if (!isWords) return `.byte ${part.join(", ")}`;
      const words = Array.from(
        { length: part.length / 4 },
        (_, word) => `0x${part.readUInt32LE(word * 4).toString(16)}`,
      );
      return `.word ${words.join(", ")}`;
    });
  }

  private addData(startBytes: number, endBytes: number, relocations: readonly Relocation[]): void {
    let doneBytes = startBytes;
    for (const relocation of relocations) {
      const { offsetBytes, type, symbol } = relocation;
      const suffix = wordSuffixes.get(type);
      if (suffix === undefined || !symbol || offsetBytes < doneBytes || offsetBytes + 4 > endBytes) continue;
      const addend = this.bytes.readInt32LE(offsetBytes);
      // Assemblers differ on where an addend goes beside such a suffix.
      if (suffix.startsWith("(") && addend !== 0) continue;
      this.lines.push({ offsetBytes: doneBytes, sizeBytes: offsetBytes - doneBytes, text: null });
      const operand = this.names.ofSymbol(symbol, addend) + suffix;
      this.lines.push({ offsetBytes, sizeBytes: 4, text: `.word ${operand}` });
      this.spelledOut.add(relocation);
      doneBytes = offsetBytes + 4;
    }
    this.lines.push({ offsetBytes: doneBytes, sizeBytes: endBytes - doneBytes, text: null });
  }

  private addCode(startBytes: number, endBytes: number): void {
    let conditions: number[] = [];
    let offsetBytes = startBytes;
    while (offsetBytes + 2 <= endBytes) {
      const bits = readInstruction(this.bytes, offsetBytes);
      const sizeBytes = bits > 0xffff ? 4 : 2;
      if (offsetBytes + sizeBytes > endBytes) break;
      const decoded = decode(bits, this.target, conditions.shift() ?? -1);
      const text = decoded && this.instructionText(decoded, offsetBytes);
      this.lines.push({
        offsetBytes,
        sizeBytes,
        text: text ?? `.inst.${sizeBytes === 4 ? "w" : "n"} 0x${bits.toString(16)}`,
      });
      if (decoded?.instruction.operation === "it") {
        conditions = itConditions(decoded.instruction.operands[0], decoded.instruction.operands[1]);
      }
      offsetBytes += sizeBytes;
    }
    this.lines.push({ offsetBytes, sizeBytes: endBytes - offsetBytes, text: null });
  }

  /** Null if text cannot say it. */
  private instructionText({ instruction, encoding }: Decoded, offsetBytes: number): string | null {
    const last = instruction.operands.at(-1) ?? 0;
    const relocation = this.relocations.get(offsetBytes);
    if (relocation) {
      const operand = this.relocatedOperand(relocation, last);
      if (operand) this.spelledOut.add(relocation);
      return operand && printAs(encoding, instruction, operand);
    }
    const kind = encoding.operation.operands.at(-1)?.kind;
    if (kind !== "branch-target" && kind !== "literal-target") return printAs(encoding, instruction);
    const toBytes = last + (kind === "branch-target" ? offsetBytes + 4 : literalBase(offsetBytes));
    const callee = kind === "branch-target" ? this.localFunctions.get(toBytes) : undefined;
    return printAs(
      encoding,
      instruction,
      callee ? this.names.ofSymbol(callee, 0) : this.names.of(this.section, toBytes),
    );
  }

  private relocatedOperand({ type, symbol }: Relocation, field: number): string | null {
    if (!symbol) return null;
    if (type === THM_CALL || type === THM_JUMP24 || type === THM_JUMP19) return this.names.ofSymbol(symbol, field + 4);
    if (type !== THM_MOVW_ABS_NC && type !== THM_MOVT_ABS) return null;
    return `:${type === THM_MOVT_ABS ? "upper16" : "lower16"}:(${this.names.ofSymbol(symbol, (field << 16) >> 16)})`;
  }
}
