/** A unit's part of `.debug_aranges`, by which a debugger finds the unit for an address. DWARF 5, section 6.1.2. */
import type { Label, SourceItem } from "../layout/program.js";
import { between, DwarfWriter } from "./writer.js";

export type AddressRange = readonly [start: Label, end: Label];

export function writeAddressIndex(unitStart: Label, ranges: readonly AddressRange[]): SourceItem[] {
  const index = new DwarfWriter();
  index.withLength(() => {
    index.value(2, 2);
    index.value(unitStart, 4);
    // The sizes of an address and of a segment selector, and padding up to a pair of addresses.
    index.bytes(4, 0, 0, 0, 0, 0);
    for (const [start, end] of ranges) {
      index.address(start);
      index.value(between(start, end), 4);
    }
    index.value(0, 8);
  });
  return index.finish();
}
