/**
 * A short hash of each symbol's bytes, for `check --exact`. A reference to another symbol counts by that symbol's name,
 * not its distance or address; otherwise growing one function would change every line of a golden file.
 */
import { createHash, type Hash } from "node:crypto";
import { symbolName } from "../inspect/references.js";
import { AddressSpace, type Region } from "./address-space.js";
import type { Measurement, Run } from "./measure.js";
import { stableName } from "./names.js";

const DIGEST_DIGITS = 8;

class Describer {
  constructor(
    private readonly space: AddressSpace,
    private readonly region: Region,
  ) {}

  describe({ start, end }: Run): string {
    const { map, cuts } = this.region;
    let text = "";
    for (let offset = start; offset < Math.min(end, map.bytes.length); ) {
      const reading = cuts?.readings[offset];
      const isWord = !reading && (this.region.start + offset) % 4 === 0 && offset + 4 <= end;
      if (reading?.reaches && !map.isRelocated(offset)) {
        const { instruction, encoding } = reading.decoded;
        const destination = map.destinationOf(reading, offset);
        const isShared = encoding.operation.loads && (destination < start || destination >= end);
        const target = isShared ? this.word(destination) : this.place(this.region.start + destination);
        text += `${instruction.operation} ${encoding.name} ${instruction.condition} ${instruction.operands.slice(0, -1)} ${target};`;
      } else if (isWord) text += `${this.word(offset)};`;
      else text += `${reading?.bits ?? map.bytes[offset]}${this.relocation(offset)};`;
      offset += reading?.decoded.encoding.bytes ?? (isWord ? 4 : 1);
    }
    return text;
  }

  private relocation(offset: number): string {
    const found = this.region.map.isRelocated(offset) ? this.region.map.relocations.get(offset) : undefined;
    return found?.map(({ type, symbol }) => ` ${type} ${symbolName(symbol)}`).join("") ?? "";
  }

  private place(address: number): string {
    const run = this.space.runAt(address);
    return run ? `${run.row.symbol}+${address - run.start}` : `${address}`;
  }

  private word(offset: number): string {
    const { map, subject } = this.region;
    if (offset < 0 || offset + 4 > map.bytes.length) return `${offset}`;
    const word = map.bytes.readUInt32LE(offset);
    return subject.isLinked ? this.place(word) : `${word}${this.relocation(offset)}`;
  }
}

/** By stable name. Symbols with no stored bytes have none. */
export function digestsOf(measurement: Measurement): Map<string, string> {
  const space = new AddressSpace(measurement);
  const hashes = new Map<string, Hash>();
  for (const region of space.regions) {
    const describer = new Describer(space, region);
    for (const run of region.runs.filter(({ row }) => row.flashBytes > 0)) {
      const name = stableName(run.row.symbol);
      hashes.set(name, (hashes.get(name) ?? createHash("sha256")).update(describer.describe(run)));
    }
  }
  return new Map([...hashes].map(([name, hash]) => [name, hash.digest("hex").slice(0, DIGEST_DIGITS)]));
}
