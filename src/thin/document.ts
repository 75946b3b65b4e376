/** The envelope of summaries and plans: JSON that says what it is, who wrote it, and what its content hashes to. */
import { createHash } from "node:crypto";
import * as schema from "valibot";
import manifest from "../../package.json" with { type: "json" };
import { InputError } from "../support/errors.js";

const DIGEST_DIGITS = 32;

export function digestOf(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("hex").slice(0, DIGEST_DIGITS);
}

/** Line endings and a byte order mark make no difference. */
export function sourceDigest(text: string): string {
  return digestOf(text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n"));
}

export const count = schema.pipe(schema.number(), schema.safeInteger(), schema.minValue(0));
export const names = schema.array(schema.string());

/** What decided the processor besides the IR itself. */
export const targetRequest = schema.object({
  cpu: schema.optional(schema.string()),
  fpu: schema.optional(schema.string()),
  floatAbi: schema.optional(schema.picklist(["soft", "softfp", "hard"])),
});

const envelope = schema.object({
  format: schema.string(),
  version: schema.unknown(),
  thimble: schema.unknown(),
  checksum: schema.unknown(),
  content: schema.unknown(),
});

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text.replace(/^\ufeff/, ""));
  } catch {
    return undefined;
  }
}

/** One field to a line, and one record of a list to a line. */
function layOut(content: object): string {
  const spell = (value: unknown): string =>
    Array.isArray(value) && typeof value[0] === "object"
      ? `[\n${value.map((record) => `  ${JSON.stringify(record)}`).join(",\n")}\n ]`
      : JSON.stringify(value);
  return `{\n${Object.entries(content)
    .map(([key, value]) => ` "${key}": ${spell(value)}`)
    .join(",\n")}\n}`;
}

export class Format<Content extends object> {
  constructor(
    private readonly noun: string,
    private readonly version: number,
    /** The step that writes it. */
    private readonly step: string,
    private readonly shape: schema.GenericSchema<unknown, Content>,
  ) {}

  write(content: Content): string {
    // The schema puts the fields in its own order, here and when reading.
    const ordered = schema.parse(this.shape, content);
    const checksum = digestOf(JSON.stringify(ordered));
    const head = { format: `thimble-${this.noun}`, version: this.version, thimble: manifest.version, checksum };
    return `${JSON.stringify(head).slice(0, -1)},"content":${layOut(ordered)}}\n`;
  }

  /** `name` is what messages call the file. */
  read(text: string, name: string): Content {
    const outer = schema.safeParse(envelope, parseJson(text));
    if (!outer.success || outer.output.format !== `thimble-${this.noun}`)
      throw this.refusal(name, `is not a ${this.noun}, or is corrupt`);
    const { version, thimble, checksum, content } = outer.output;
    if (version !== this.version) throw this.refusal(name, `is not in version ${this.version} of the format`);
    // Hashes and estimates may change from one release to the next.
    if (thimble !== manifest.version) throw this.refusal(name, `was not written by thimble ${manifest.version}`);
    const inner = schema.safeParse(this.shape, content, { abortEarly: true });
    if (!inner.success) throw this.refusal(name, `is corrupt at '${schema.getDotPath(inner.issues[0]) ?? "content"}'`);
    if (checksum !== digestOf(JSON.stringify(inner.output)))
      throw this.refusal(name, "is corrupt: its checksum does not match");
    return inner.output;
  }

  refusal(name: string, fault: string): InputError {
    return new InputError(`'${name}' ${fault}; run 'thimble thin ${this.step}' again`);
  }
}
