/** The least that a debugger needs to find a line table: one compilation unit, with the code that it covers. */
import { Label, type SourceItem } from "../layout/program.js";
import { writeAddressIndex } from "./address-index.js";
import { Attribute, Form, Tag } from "./entries.js";
import type { LineTable } from "./line-program.js";
import { DwarfWriter } from "./writer.js";

const LANGUAGE_ASSEMBLER = 0x8001;

/** Items to add to each section, by its name. `lineProgram` is where the table starts in `.debug_line`. */
export function writeAssemblyUnit(
  { version, files, sequences }: LineTable,
  lineProgram: Label,
): Map<string, SourceItem[]> {
  const [abbreviations, unit, ranges] = Array.from({ length: 3 }, () => new DwarfWriter());
  const abbreviationsStart = abbreviations.label();
  const offset = version >= 4 ? Form.sectionOffset : Form.data4;
  abbreviations.bytes(
    1,
    Tag.compile_unit,
    0,
    Attribute.lineTable,
    offset,
    Attribute.lowPc,
    Form.address,
    Attribute.ranges,
    offset,
  );
  abbreviations.bytes(Attribute.name, Form.string, Attribute.folder, Form.string, Attribute.producer, Form.string);
  abbreviations.bytes(Attribute.language, Form.data2, 0, 0, 0);

  const rangesStart = ranges.label(new Label());
  for (const { rows, end } of sequences) for (const label of [rows[0].label, end]) ranges.address(label);
  ranges.value(0, 8);

  const unitStart = unit.label();
  unit.withLength(() => {
    // Version 2 has no lists of ranges, and a unit of version 4 may have a line table of version 5.
    unit.value(version >= 4 ? 4 : 3, 2);
    unit.value(abbreviationsStart, 4);
    unit.bytes(4, 1);
    for (const value of [lineProgram, 0, rangesStart]) unit.value(value, 4);
    for (const text of [files[0].name, files[0].directory, "thimble"]) unit.string(text);
    unit.value(LANGUAGE_ASSEMBLER, 2);
  });

  const covered = sequences.map(({ rows, end }) => [rows[0].label, end] as const);
  return new Map([
    [".debug_info", unit.finish()],
    [".debug_abbrev", abbreviations.finish()],
    [".debug_aranges", writeAddressIndex(unitStart, covered)],
    [".debug_ranges", ranges.finish()],
  ]);
}
