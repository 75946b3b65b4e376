/**
 * For each IR file: where the bytes of its code sections go, the processor time of layout, and what each optional part
 * of layout saves.
 *
 *     node dist/tests/bench/layout.js FILE.ll...
 */
import { expandAssembly } from "../../src/asm/inline.js";
import { generateCode } from "../../src/driver/back-end.js";
import { flashBytes } from "../../src/driver/compile.js";
import { openModule, optimizeModule } from "../../src/driver/optimize.js";
import { buildProgram } from "../../src/layout/build.js";
import { LabelTable } from "../../src/layout/labels.js";
import { layOut } from "../../src/layout/lay-out.js";
import { levers } from "../../src/layout/program.js";
import { readText } from "../../src/support/files.js";

const rows = {};
for (const name of process.argv.slice(2)) {
  const context = openModule([{ name, text: readText(name) }], {});
  optimizeModule(context);
  const labels = new LabelTable();
  const units = generateCode(context, labels);
  const objectWithout = (disabled) => {
    const options = { isEnabled: (lever) => lever !== disabled, functionSections: false, expandAssembly };
    return layOut(buildProgram(context.module, context.target, labels, units, options));
  };

  const start = process.cpuUsage();
  const object = objectWithout("");
  const row = { milliseconds: Math.round(process.cpuUsage(start).user / 1000), bytes: flashBytes(object) };
  for (const { content, sizeBytes } of object.sections.flatMap(({ spans }) => spans)) {
    row[content] = (row[content] ?? 0) + sizeBytes;
  }
  for (const lever of levers) row[lever] = flashBytes(objectWithout(lever)) - row.bytes;
  rows[name.split("/").at(-1)] = row;
}
console.table(rows);
