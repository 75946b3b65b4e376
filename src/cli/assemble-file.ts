/** What `thimble as` does with its options, most of which are spelt as GNU as spells them. */
import { assemble } from "../asm/assemble.js";
import { withArchitecture, withCpu, withFpu } from "../asm/machine.js";
import type { AssemblyOptions } from "../asm/options.js";
import { numberValue } from "../asm/text.js";
import { isListingOption, listingOf, listingPathOf } from "../driver/listing.js";
import { writeElf } from "../elf/write.js";
import { layOut } from "../layout/lay-out.js";
import { InputError, type Place, UsageError } from "../support/errors.js";
import { displayName, readText, writeOutput } from "../support/files.js";
import { knownCpus, type Target } from "../target/target.js";
import { formatMessage, rememberSource } from "./diagnostics.js";
import type { TargetFlags } from "./options.js";

export interface AssembleFlags extends TargetFlags {
  readonly output: string;
  readonly include?: readonly string[];
  readonly define?: readonly string[];
  readonly undefine?: readonly string[];
  readonly defsym?: readonly string[];
  readonly MD?: string;
  readonly debugPrefixMap?: readonly string[];
  readonly padSections: boolean;
  readonly warn: boolean;
  readonly fatalWarnings?: boolean;
}

interface GnuWords {
  input: string;
  architecture?: string;
  implicitIt: boolean;
  dwarfVersion?: number;
  /** `-` is standard output. */
  listingPath?: string;
}

const DEFAULT_DWARF_VERSION = 3;
/** What thimble does anyway, or what has no bearing on Cortex-M code. */
const inertOptions =
  /^(-m(thumb|thumb-interwork|eabi=[45]|little-endian|apcs-32|(no-)?warn-(deprecated|syms))|-EL|-[kvc]|--(warn|noexecstack|traditional-format|(no)?compress-debug-sections(=.*)?))$/;

function readGnuWords(words: readonly string[]): GnuWords {
  const inputs = words.filter((word) => !/^-./.test(word));
  if (inputs.length > 1)
    throw new UsageError(`give one input, not ${inputs.length}; \`thimble compile\` takes several`);
  const found: GnuWords = { input: inputs[0] ?? "-", implicitIt: false, listingPath: listingPathOf(words) };
  for (const word of words.filter((word) => /^-./.test(word) && !inertOptions.test(word) && !isListingOption(word))) {
    const debug = /^(?:-g|--gen-debug|--?gdwarf-?([2-5]))$/.exec(word);
    if (debug) found.dwarfVersion = Number(debug[1] ?? DEFAULT_DWARF_VERSION);
    else if (word.startsWith("-march=")) found.architecture = word.slice("-march=".length).toLowerCase();
    else if (/^-mimplicit-it=(always|thumb|never|arm)$/.test(word)) found.implicitIt = /always|thumb/.test(word);
    else if (/^(-EB|-mbig-endian)$/.test(word)) throw new UsageError("big-endian code is not supported");
    else throw new UsageError(`unknown option '${word}'`);
  }
  return found;
}

function targetOf({ cpu, fpu, floatAbi }: TargetFlags, architecture: string | undefined): Target | null {
  const named = cpu === undefined ? null : withCpu(null, cpu);
  const target = architecture === undefined ? named : withArchitecture(named, architecture);
  if (!target) {
    if (fpu || (floatAbi && floatAbi !== "soft")) throw new UsageError("an FPU needs a processor; give --cpu too");
    return null;
  }
  const mayUseFpu = floatAbi !== undefined && floatAbi !== "soft" && target.fpu === "none";
  const unit = fpu ?? (mayUseFpu ? knownCpus.get(target.cpu)?.fpus[0] : undefined) ?? target.fpu;
  if (floatAbi === "hard" && unit === "none") throw new UsageError(`the hard float ABI needs an FPU on ${target.cpu}`);
  return { ...withFpu(target, unit), floatAbi: floatAbi ?? "soft" };
}

function definitionOf(text: string): [string, bigint] {
  const match = /^([^=]+)=(-?)(0x[\da-f]+|0b[01]+|\d+)$/i.exec(text);
  if (!match) throw new UsageError(`--defsym takes NAME=NUMBER, not '${text}'`);
  return [match[1], numberValue(match[3]) * (match[2] ? -1n : 1n)];
}

/** What is wrong in a directive is bad input, but in an option it is bad usage. */
function asUsage<T>(read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw error instanceof InputError ? new UsageError(error.message) : error;
  }
}

function workingFolder(maps: readonly string[]): string {
  const folder = process.cwd();
  const [old, replacement = ""] = maps.map((map) => map.split("=")).findLast(([old]) => folder.startsWith(old)) ?? [""];
  return replacement + folder.slice(old.length);
}

async function readSource(path: string, flags: AssembleFlags, target: Target | null): Promise<string> {
  if (!/\.(S|sx)$/.test(path)) return readText(path);
  const { preprocessAssembly } = await import("../driver/clang.js");
  const lists = Object.entries({ "-I": flags.include, "-D": flags.define, "-U": flags.undefine });
  const words = lists.flatMap(([option, values = []]) => values.map((value) => option + value));
  const fpu = target?.fpu === "none" ? undefined : target?.fpu;
  return preprocessAssembly(path, { cpu: target?.cpu, fpu, floatAbi: flags.floatAbi }, words);
}

function makeRule(output: string, inputs: Iterable<string>): string {
  const escaped = (path: string): string =>
    path
      .replace(/[ \t#:]/g, "\\$&")
      .replaceAll("$", "$$$$")
      .replace(/[\r\n]/g, "?");
  return `${escaped(output)}: ${Array.from(inputs, escaped).join(" ")}\n`;
}

export async function assembleFile(words: readonly string[], flags: AssembleFlags): Promise<void> {
  const { input, architecture, implicitIt, dwarfVersion, listingPath } = readGnuWords(words);
  const target = asUsage(() => targetOf(flags, architecture));
  const warnings: InputError[] = [];
  const dependencies = new Set(input === "-" ? [] : [input]);
  const options: AssemblyOptions = {
    includeFolders: flags.include,
    definitions: asUsage(() => new Map(flags.defsym?.map(definitionOf))),
    implicitIt,
    dwarfVersion,
    workingFolder: workingFolder(flags.debugPrefixMap ?? []),
    leavesSectionsUnpadded: !flags.padSections,
    onInclude: (path) => dependencies.add(path),
    onWarning(message: string, place: Place): void {
      if (flags.fatalWarnings) warnings.push(new InputError(message, place));
      else if (flags.warn) process.stderr.write(formatMessage("warning", message, place));
    },
  };
  const name = displayName(input);
  const text = await readSource(input, flags, target);
  if (input === "-") rememberSource(name, text);
  const program = assemble(text, name, target, options);
  if (warnings.length > 0) throw new AggregateError(warnings);
  program.keepsSpans = false;
  const bytes = writeElf(layOut(program));
  writeOutput(flags.output, bytes);
  if (flags.MD) writeOutput(flags.MD, makeRule(flags.output, dependencies));
  if (listingPath) writeOutput(listingPath, await listingOf(flags.output, bytes));
}
