/** Assembles one text with thimble and with another assembler, and describes each object so that they compare. */
import { assemble } from "../../src/asm/assemble.js";
import { withCpu, withFpu } from "../../src/asm/machine.js";
import { writeElf } from "../../src/elf/write.js";
import { layOut } from "../../src/layout/lay-out.js";
import { scratchFile, tool } from "../support/tools.js";

const fpuOf = (cpu) => (cpu === "cortex-m7" ? "fpv5-d16" : "softvfp");

export const targetOf = (cpu = "cortex-m7") => withFpu(withCpu(null, cpu), fpuOf(cpu));

export const objectOf = (text, cpu = undefined, options = {}) =>
  layOut(assemble(text, "test.s", targetOf(cpu), options));

export const codeOf = (text, cpu = undefined, options = {}) =>
  Buffer.from(objectOf(text, cpu, options).sections[0].bytes).toString("hex");

export const thimbleFile = (text, cpu = undefined, options = {}) =>
  scratchFile("thimble.o", writeElf(objectOf(text, cpu, options)));

export const gnuFlags = (cpu = "cortex-m7") => [`-mcpu=${cpu}`, `-mfpu=${fpuOf(cpu)}`];

export function gnuFile(text, cpu = undefined, flags = []) {
  const path = scratchFile("gnu.o");
  tool("arm-none-eabi-as", [...gnuFlags(cpu), ...flags, "-o", path], { input: text });
  return path;
}

const script = scratchFile(
  "all.ld",
  "outside = 0x1235; SECTIONS { . = 0x1000; /DISCARD/ : { *(.debug* .eh_frame .ARM.attributes) } }",
);

/** Every section's bytes after linking, with `outside` defined; the symbols; and the kinds of section. */
export function linkedView(path) {
  const linked = `${path}.elf`;
  tool("ld.lld", [
    "-T",
    script,
    "-e",
    "0",
    "--unresolved-symbols=ignore-all",
    "--no-merge-exidx-entries",
    path,
    "-o",
    linked,
  ]);
  const headers = tool("arm-none-eabi-readelf", ["-SW", path]).matchAll(
    /\] (\S+) +(\w+) +\w{8} \w+ (\w+) (\w+) +([A-Za-z]*) .* (\d+)$/gm,
  );
  return {
    contents: tool("arm-none-eabi-objdump", ["-s", linked]).split("\n").slice(3).join("\n"),
    symbols: tool("arm-none-eabi-nm", ["-S", path]).replace(/^.* (\.L.*|U r\d)\n/gm, ""),
    sections: [...headers]
      .filter(
        ([, name, type, size]) =>
          !/REL|TAB|ATTR|GROUP/.test(type) && !/debug|eh_frame/.test(name) && Number(`0x${size}`) > 0,
      )
      .map((match) => match.slice(1).join(" "))
      .sort(),
  };
}

/** Each message as `line:column: text`. */
export function errorsOf(text, cpu = undefined, options = {}) {
  try {
    objectOf(text, cpu, options);
    return [];
  } catch (error) {
    return (error.errors ?? [error]).map(({ message, place }) => `${place?.line}:${place?.column}: ${message}`);
  }
}
