/** Fills in one section's bytes, relocations, spans and mapping symbols, front to back. */
import { RelocationType, SectionFlag } from "../elf/constants.js";
import type { ObjectSection, ObjectSymbol, Span } from "../elf/object.js";
import { encode, writeInstruction } from "../isa/encode.js";
import type { Instruction } from "../isa/instruction.js";
import { InputError } from "../support/errors.js";
import { type Addresses, describe } from "./addresses.js";
import { instructionOf, type Row } from "./pieces.js";
import type { Expression, Label, Provenance } from "./program.js";
import type { SymbolTable } from "./symbols.js";

const absoluteRelocations: Readonly<Record<number, number>> = {
  1: RelocationType.ABS8,
  2: RelocationType.ABS16,
  4: RelocationType.ABS32,
};
const CALL_REACH_BYTES = 1 << 24;

export class Writer {
  offsetBytes = 0;
  relocatesInOrder = true;
  readonly section: ObjectSection;
  private readonly isExecutable: boolean;
  private readonly keepsSpans: boolean;
  private mapping = "";
  private lastRelocatedBytes = 0;

  constructor(
    readonly row: Row,
    readonly addresses: Addresses,
    readonly symbols: SymbolTable,
  ) {
    this.section = symbols.sectionOf(row);
    this.isExecutable = (this.section.flags & SectionFlag.execute) !== 0;
    this.keepsSpans = this.isExecutable && addresses.program.keepsSpans;
  }

  /** Says what the next bytes are. */
  begin(content: Span["content"], sizeBytes: number, provenance: Provenance | null, isCode = content === "code"): void {
    if (sizeBytes === 0) return;
    const { offsetBytes, section } = this;
    if (this.keepsSpans) section.spans.push({ offsetBytes, sizeBytes, content, provenance });
    const mapping = isCode ? "$t" : "$d";
    if (mapping === this.mapping || !(isCode || this.isExecutable || this.mapping)) return;
    this.mapping = mapping;
    this.symbols.addLocal(mapping, "none", section, offsetBytes);
  }

  /** Leaves zeros up to `endBytes`. */
  padTo(endBytes: number): void {
    this.begin("padding", endBytes - this.offsetBytes, null);
    this.offsetBytes = endBytes;
  }

  bits(bits: number, provenance: Provenance | null): void {
    if (this.keepsSpans || this.mapping !== "$t") this.begin("code", bits > 0xffff ? 4 : 2, provenance);
    this.offsetBytes += writeInstruction(this.section.bytes, this.offsetBytes, bits);
  }

  instruction(instruction: Instruction, provenance: Provenance | null): void {
    this.bits(encode(instruction, this.row.target), provenance);
  }

  /** A branch to an offset in this section. */
  branch(
    operation: string,
    toBytes: number,
    widthBytes: number,
    provenance: Provenance | null,
    condition?: number,
  ): void {
    this.instruction(instructionOf(operation, [toBytes - this.offsetBytes - 4], widthBytes, condition), provenance);
  }

  /** `bl`, left to the linker unless the callee is local and in this section. */
  call(given: Label, addend: number, provenance: Provenance | null): void {
    const place = given.binding === "local" ? this.addresses.placeOf(given) : undefined;
    if (place?.row === this.row && this.row.sizeBytes < CALL_REACH_BYTES) {
      this.branch("bl", place.offsetBytes + addend, 4, provenance);
    } else {
      this.relocatedBranch("bl", RelocationType.THM_CALL, given, addend, provenance);
    }
  }

  relocatedBranch(
    operation: string,
    type: number,
    given: Label,
    addend: number,
    provenance: Provenance | null,
    condition?: number,
  ): void {
    const { label, constant } = this.addresses.evaluate(given);
    this.relocate(type, this.branchSymbol(label, constant));
    this.instruction(instructionOf(operation, [addend + (label ? Number(constant) : 0) - 4], 4, condition), provenance);
  }

  /** A branch to a bare address names a symbol made for it, since the address would not fit in the instruction. */
  branchSymbol(label: Label | null, address: bigint): ObjectSymbol {
    if (label) return this.symbols.of(label);
    const value = Number(BigInt.asUintN(32, address | 1n));
    return this.symbols.addLocal(`.Laddress${this.symbols.all.length}`, "function", "absolute", value);
  }

  relocate(type: number, symbol: ObjectSymbol | null, offsetBytes = this.offsetBytes): void {
    if (offsetBytes < this.lastRelocatedBytes) this.relocatesInOrder = false;
    this.lastRelocatedBytes = offsetBytes;
    this.section.relocations.push({ offsetBytes, type, symbol });
  }

  raw(given: ArrayLike<number>, start = 0, end = given.length): void {
    const { bytes } = this.section;
    let at = this.offsetBytes;
    for (let index = start; index < end; index++) bytes[at++] = given[index];
    this.offsetBytes = at;
  }

  integer(value: bigint, sizeBytes: number): void {
    const { bytes } = this.section;
    let word = 0;
    for (let index = 0; index < sizeBytes; index++, word >>= 8) {
      if (index % 4 === 0) word = Number(BigInt.asIntN(32, index === 0 ? value : value >> BigInt(index * 8)));
      bytes[this.offsetBytes++] = word;
    }
  }

  /** The distance from `minus`, which must be in this section, to here: it turns `x - minus` into `x - .`. */
  distanceFrom(minus: Label): bigint {
    const position = this.addresses.positionOf(minus);
    if (position?.row !== this.row) {
      throw new InputError(`${describe(minus)} cannot be subtracted here, since it is not in this section`);
    }
    return BigInt(this.offsetBytes - position.offsetBytes);
  }

  value(expression: Expression, sizeBytes: number, relocationType: number): void {
    const { label, minus, constant } = this.addresses.evaluate(expression);
    if (!label) {
      if (minus) throw new InputError(`the address of ${describe(minus)} cannot be negated`);
      const limit = 1n << BigInt(sizeBytes * 8);
      if (constant >= limit || constant <= -limit) {
        throw new InputError(`${constant} does not fit in ${sizeBytes * 8} bits`);
      }
      this.integer(constant, sizeBytes);
      return;
    }
    const usual = minus ? (sizeBytes === 4 ? RelocationType.REL32 : undefined) : absoluteRelocations[sizeBytes];
    if (usual === undefined) {
      throw new InputError(`no relocation puts an address such as that of ${describe(label)} in ${sizeBytes * 8} bits`);
    }
    const type = relocationType || usual;
    const mayNameSection = sizeBytes === 4 && (type === usual || type === RelocationType.PREL31);
    const { symbol, addend } = mayNameSection
      ? this.symbols.forData(label)
      : { symbol: this.symbols.of(label), addend: 0 };
    const total = constant + BigInt(addend) + (minus ? this.distanceFrom(minus) : 0n);
    this.relocate(type, symbol);
    this.integer(type === RelocationType.PREL31 ? BigInt.asUintN(31, total) : total, sizeBytes);
  }
}
