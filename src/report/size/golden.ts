/** Golden files, as docs/size.md describes them. They hold no totals, which any two branches would both change. */
import { InputError } from "../../support/errors.js";
import { type Sizes, sizesOf } from "./diff.js";
import { digestsOf } from "./digest.js";
import type { Measurement } from "./measure.js";
import { compareText } from "./report.js";

/** By input. */
export type Golden = ReadonlyMap<string, Sizes>;

const FORMAT = "thimble-size";
const VERSION = 1;

const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && Number(value) >= 0;

export function recordOf(measurement: Measurement): Sizes {
  const digests = digestsOf(measurement);
  return new Map([...sizesOf(measurement.report)].map(([name, row]) => [name, { ...row, digest: digests.get(name) }]));
}

/** `name` is what messages call the file. */
export function parseGolden(text: string, name: string): Golden {
  const refuse = (problem: string): never => {
    throw new InputError(`the golden file '${name}' ${problem}`);
  };
  const fieldsOf = (value: unknown, what: string): Map<string, unknown> =>
    typeof value === "object" && value !== null && !Array.isArray(value)
      ? new Map(Object.entries(value))
      : refuse(`is corrupt: ${what} is not an object`);
  const parsed = (): unknown => {
    try {
      return JSON.parse(text.replace(/^\ufeff/, ""));
    } catch {
      return refuse(`is corrupt: ${/^<{7} /m.test(text) ? "it has a merge conflict" : "it is not valid JSON"}`);
    }
  };
  const top = fieldsOf(parsed(), "its content");
  const version = top.get("version");
  if (top.get("format") !== FORMAT || !isCount(version) || version === 0) refuse("is not one of thimble's");
  if (version !== VERSION) refuse(`has format version ${version}, and this thimble reads up to ${VERSION}; upgrade it`);
  const sizesIn = (symbols: unknown, input: string): Sizes =>
    new Map(
      [...fieldsOf(symbols, `the entry ${JSON.stringify(input)}`)].map(([symbol, value]) => {
        const what = `the symbol ${JSON.stringify(symbol)}`;
        const fields = fieldsOf(value, what);
        const [flashBytes, ramBytes, digest] = ["flash", "ram", "hash"].map((key) => fields.get(key));
        return isCount(flashBytes) && isCount(ramBytes) && (digest === undefined || typeof digest === "string")
          ? [symbol, { flashBytes, ramBytes, digest }]
          : refuse(`is corrupt: ${what} needs whole numbers for "flash" and "ram", and text for "hash"`);
      }),
    );
  return new Map([...fieldsOf(top.get("inputs"), '"inputs"')].map(([input, sizes]) => [input, sizesIn(sizes, input)]));
}

function objectText<Value>(map: ReadonlyMap<string, Value>, indent: string, textOf: (value: Value) => string): string {
  const lines = [...map]
    .sort(([first], [second]) => compareText(first, second))
    .map(([key, value]) => `\n${indent}  ${JSON.stringify(key)}: ${textOf(value)}`);
  return `{${lines.join(",")}\n${indent}}`;
}

/** Sorted, with a line for each symbol. */
export function printGolden(golden: Golden): string {
  const inputs = objectText(golden, "  ", (sizes) =>
    objectText(sizes, "    ", ({ flashBytes, ramBytes, digest }) => {
      const hash = digest === undefined ? "" : `, "hash": ${JSON.stringify(digest)}`;
      return `{ "flash": ${flashBytes}, "ram": ${ramBytes}${hash} }`;
    }),
  );
  return `{\n  "format": "${FORMAT}",\n  "version": ${VERSION},\n  "inputs": ${inputs}\n}\n`;
}

/** Each measurement replaces the entry of its name; other entries stay. */
export function updatedGolden(golden: Golden, measurements: readonly Measurement[]): Golden {
  return new Map([...golden, ...measurements.map((each) => [each.report.name, recordOf(each)] as const)]);
}
