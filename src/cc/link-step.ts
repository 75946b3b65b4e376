/**
 * The link step: trial links show what takes part (survey.ts), the objects that can be are compiled again as one
 * (plan.ts, whole-program.ts), and the project's own linker links that with the rest.
 */
import type { Compilation } from "../driver/compile.js";
import { withScratchFolder } from "../driver/tools.js";
import type { ObjectFile } from "../elf/object.js";
import { writeElf } from "../elf/write.js";
import { smallHelpers } from "../image/runtime.js";
import { SymbolTable } from "../image/symbols.js";
import { writeOutput } from "../support/files.js";
import type { Target } from "../target/target.js";
import type { Invocation } from "./arguments.js";
import { compileSource, replaceExtension } from "./compile-step.js";
import { type LinkLine, type Member, memoryFile, readLinkLine, writeLinkLine } from "./link-inputs.js";
import { readScriptFacts } from "./linker-script.js";
import { makePlan, type Plan, PROGRAM_NAME } from "./plan.js";
import { sizesByFile, sourceFinder, stackUsage } from "./reports.js";
import { survey } from "./survey.js";
import { linkCommand, runOrFail, targetOf } from "./toolchain.js";
import { compileWholeProgram } from "./whole-program.js";

const systemLibrary = /^-l(c|g|m|gcc|stdc\+\+|supc\+\+|c\+\+)(_nano)?$|libclang_rt\.builtins|\blibgcc\.a$/;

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

/** The small helpers that `names` need go after the project's files, whose own definitions thus win. */
function withSmallRuntime(line: LinkLine, target: Target, isNamed: (name: string) => boolean): LinkLine {
  const object = smallHelpers(target);
  const table = new SymbolTable([{ name: "", object }]);
  const roots = object.symbols
    .filter(({ name }) => isNamed(name))
    .flatMap(({ section }) => (typeof section === "string" ? [] : section));
  const live = new Set<unknown>(table.reachableFrom([...roots, ...object.sections.filter(({ flags }) => flags === 0)]));
  const needed: ObjectFile = {
    sections: object.sections.filter((section) => live.has(section)),
    symbols: object.symbols.filter(({ section }) => live.has(section)),
    groups: [],
  };
  const at = line.findIndex((word) => typeof word === "string" && systemLibrary.test(word));
  return line.toSpliced(at < 0 ? line.length : at, 0, memoryFile("thimble-runtime.o", writeElf(needed)));
}

function writeReports(invocation: Invocation, plan: Plan, program: Compilation | null, output: string): void {
  const sourceOf = sourceFinder(plan.joined);
  if (plan.participants.some(({ stackUsage }) => stackUsage !== null)) {
    const joined = new Set(plan.joined.map(({ marker }) => marker));
    const others = plan.participants.filter(({ marker }) => !joined.has(marker)).map((cargo) => cargo.stackUsage ?? "");
    writeOutput(`${output}.su`, [program ? stackUsage(program, sourceOf) : "", ...others].join(""));
  }
  if (invocation.reportsSizes && program) writeOutput(`${output}.sizes`, sizesByFile(program.object, sourceOf));
}

export async function link(invocation: Invocation, isCxx: boolean): Promise<void> {
  const { output = "a.out" } = invocation;
  const { items, compiled } = await compileItems(invocation);
  const { linker, words } = await linkCommand(invocation, items, isCxx);
  const line = await readLinkLine(words, compiled, invocation);
  const runLinker = (final: LinkLine, isLeftOut?: (member: Member) => boolean): Promise<unknown> =>
    withScratchFolder((folder) =>
      runOrFail(linker, [...writeLinkLine(final, folder, isLeftOut), "-o", output], { stdio: "inherit" }),
    );

  const members = line.flatMap((file) => (typeof file === "string" ? [] : file.members));
  const isPartial = words.some((word) => /^(-r|--relocatable|-i)$/.test(word));
  if (isPartial || !(invocation.usesSmallRuntime || members.some(({ cargo }) => cargo))) {
    await runLinker(line);
    return;
  }
  const facts = await withScratchFolder((folder) => survey(linker, writeLinkLine(line, folder), folder));
  const plan = makePlan(members, readScriptFacts(words), facts, invocation.joinsProgram);
  if (invocation.isVerbose) {
    for (const [{ sourcePath }, reason] of plan.apart)
      process.stderr.write(`thimble: note: '${sourcePath}' stays apart: ${reason}\n`);
  }

  const markers = new Set(plan.joined.map(({ marker }) => marker));
  const isJoined = ({ cargo }: Member): boolean => cargo !== null && markers.has(cargo.marker);
  const program = markers.size > 0 ? await compileWholeProgram(plan, facts, invocation.options) : null;
  const firstJoined = line.findIndex((file) => typeof file !== "string" && file.members.some(isJoined));
  let final = program ? line.toSpliced(firstJoined, 0, memoryFile(PROGRAM_NAME, writeElf(program.object))) : line;
  if (invocation.usesSmallRuntime) {
    const called = new Set(program?.object.symbols.map(({ name }) => name));
    final = withSmallRuntime(
      final,
      program?.target ?? (await targetOf(invocation)),
      (name) => called.has(name) || facts.mentions.has(name),
    );
  }
  await runLinker(final, isJoined);
  writeReports(invocation, plan, program, output);
}
