/**
 * The link step: trial links show what takes part (survey.ts), the objects that can be are compiled again as one
 * (plan.ts, whole-program.ts), and the project's own linker links that with the rest.
 */
import { type Compilation, compileInputs } from "../driver/compile.js";
import { withScratchFolder } from "../driver/tools.js";
import type { ObjectFile, ObjectSymbol } from "../elf/object.js";
import { writeElf } from "../elf/write.js";
import { hasCallFrames, memoryHelpers, smallHelpers } from "../image/runtime.js";
import { redirectRelocations } from "../image/symbols.js";
import { writeOutput } from "../support/files.js";
import type { Invocation } from "./arguments.js";
import { compileSource, replaceExtension } from "./compile-step.js";
import { type LinkLine, memoryFile, type Replacements, readLinkLine, writeLinkLine } from "./link-inputs.js";
import { readScriptFacts, type ScriptFacts } from "./linker-script.js";
import { isMovable, makePlan, type Part, type Plan, PROGRAM_NAME } from "./plan.js";
import { checkFinalFrames, finalFrames, type Outcome, sizesByFile, writeStackUsage } from "./reports.js";
import { withSmallRuntime } from "./small-runtime.js";
import { type Survey, survey } from "./survey.js";
import { linkCommand, runOrFail, targetOf } from "./toolchain.js";
import { compileWholeProgram } from "./whole-program.js";

/** Compiles the sources on the command line. The items name their objects, which exist only in memory. */
async function compileItems(invocation: Invocation): Promise<{ items: string[]; compiled: Map<string, Uint8Array> }> {
  const items: string[] = [];
  const compiled = new Map<string, Uint8Array>();
  for (const item of invocation.linkItems) {
    if (typeof item === "string") {
      items.push(item);
      continue;
    }
    const name = `${compiled.size}/${replaceExtension(item.path, ".o")}`;
    compiled.set(name, await compileSource(item, invocation.output ?? "a.out", invocation));
    items.push("-Xlinker", name);
  }
  return { items, compiled };
}

/**
 * A joined program knows more alignments, and so may call `__aeabi_memcpy4` where its files called `__aeabi_memcpy`.
 * If the project defines only the latter, the library's would come in beside it, so the calls go to the one in use.
 */
function objectBytes(object: ObjectFile, { mentions }: Survey): Uint8Array {
  const renamed = new Map<ObjectSymbol, ObjectSymbol>();
  for (const symbol of object.symbols) {
    const name = symbol.name.match(/^__aeabi_mem[a-z]+(?=[48]$)/)?.[0];
    if (!name || mentions.has(symbol.name) || !mentions.has(name)) continue;
    renamed.set(symbol, object.symbols.find((other) => other.name === name) ?? { ...symbol, name });
  }
  const resolve = (symbol: ObjectSymbol): ObjectSymbol => renamed.get(symbol) ?? symbol;
  redirectRelocations(object.sections, resolve);
  return writeElf({ ...object, symbols: [...new Set(object.symbols.map(resolve))] });
}

async function compilePlan(plan: Plan, script: ScriptFacts, facts: Survey, invocation: Invocation): Promise<Outcome> {
  const { options, isThin } = invocation;
  const singles = new Map<Part, Compilation>();
  for (const part of plan.apart.keys()) {
    const { file, ir, sourcePath, functionSections } = part;
    if (!isMovable(file, script)) continue;
    singles.set(part, compileInputs([{ name: `${sourcePath} (as IR)`, text: ir }], { ...options, functionSections }));
  }
  if (plan.joined.length === 0) return { program: null, singles };
  if (!isThin) return { program: await compileWholeProgram(plan, facts, options), singles };
  const { compileThinProgram } = await import("./thin-program.js");
  return { program: await compileThinProgram(plan, facts, invocation), singles };
}

/** GCC calls `memcpy` and `memset`, so a project with no C library has those, and not the run-time ABI's forms. */
function lacksMemoryHelpers(words: readonly string[], made: readonly ObjectFile[], { mentions }: Survey): boolean {
  if (words.some((word) => /^-l[cg](_nano)?$|\blib[cg](_nano)?\.a$/.test(word))) return false;
  const names = [...mentions.keys(), ...made.flatMap(({ symbols }) => symbols.map(({ name }) => name))];
  return names.some((name) => name.startsWith("__aeabi_mem"));
}

export async function link(invocation: Invocation, isCxx: boolean): Promise<void> {
  const { output = "a.out" } = invocation;
  const { items, compiled } = await compileItems(invocation);
  const { linker, words } = await linkCommand(invocation, items, isCxx);
  const line = await readLinkLine(words, compiled, invocation);
  const runLinker = (final: LinkLine, replacements?: Replacements): Promise<void> =>
    withScratchFolder(async (folder) => {
      await runOrFail(linker, [...writeLinkLine(final, folder, replacements), "-o", output], { stdio: "inherit" });
    });
  const files = line.filter((file) => typeof file !== "string");
  const isPartial = words.some((word) => /^(-r|--relocatable|-i)$/.test(word));
  if (isPartial || (files.length === 0 && !invocation.usesSmallRuntime)) return runLinker(line);

  const facts = await withScratchFolder((folder) => survey(linker, writeLinkLine(line, folder), folder));
  const script = readScriptFacts(words);
  const plan = makePlan(files, script, facts, invocation.joinsProgram);
  for (const [{ sourcePath }, reason] of invocation.isVerbose ? plan.apart : []) {
    process.stderr.write(`thimble: note: '${sourcePath}' stays apart: ${reason}\n`);
  }
  const outcome = await compilePlan(plan, script, facts, invocation);
  const frames = finalFrames(plan, outcome, invocation);
  checkFinalFrames(frames, plan, invocation);

  const { program, singles } = outcome;
  const replacements = new Map<string, Uint8Array | null>(plan.joined.map(({ marker }) => [marker, null]));
  for (const [{ marker }, single] of singles) replacements.set(marker, objectBytes(single.object, facts));
  let final = line;
  if (program) {
    const objects = program.objects.map((object) => memoryFile(PROGRAM_NAME, objectBytes(object, facts)));
    final = line.toSpliced(line.indexOf(plan.joined[0].file), 0, ...objects);
  }
  const made = [...(program?.objects ?? []), ...Array.from(singles.values(), ({ object }) => object)];
  if (invocation.usesSmallRuntime || lacksMemoryHelpers(words, made, facts)) {
    const helpers = (invocation.usesSmallRuntime ? smallHelpers : memoryHelpers)(
      program?.target ?? (await targetOf(invocation)),
      made.some(hasCallFrames),
    );
    final = await withSmallRuntime(linker, final, replacements, helpers);
  }
  await runLinker(final, replacements);
  writeStackUsage(frames, plan, outcome, invocation);
  if (invocation.reportsSizes && program) writeOutput(`${output}.sizes`, sizesByFile(program));
}
