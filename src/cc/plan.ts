/**
 * Decides which objects join the whole program, and which of its symbols the rest of the link can see. An object whose
 * behaviour would change on joining stays apart.
 */
import { basename } from "node:path";
import { chooseTarget, sharedSettings } from "../driver/choose-target.js";
import { definedSymbols, runTimeHelpers } from "../ir/internalize.js";
import type { GlobalValue, Module } from "../ir/module.js";
import { parseModule } from "../ir/parse/parse.js";
import { namesInAssembly } from "../ir/references.js";
import type { Carried } from "./carrier.js";
import { calledNames, unguardedVariable } from "./interrupts.js";
import { type LinkFile, type Member, scriptNames } from "./link-inputs.js";
import type { ScriptFacts } from "./linker-script.js";
import type { Survey } from "./survey.js";

export const PROGRAM_NAME = "thimble-program.o";

/** An object that takes part in the link and carries IR. */
export interface Part extends Carried {
  readonly file: LinkFile;
  readonly member: Member;
  readonly ir: string;
  readonly module: Module;
  /** What the linker calls it. */
  readonly linkerNames: readonly string[];
  readonly definitions: readonly GlobalValue[];
  readonly assemblyNames: ReadonlySet<string>;
  /** Local definitions that must keep their symbols: the linker or assembly text may need them. */
  readonly pinned: readonly GlobalValue[];
}

export interface Plan {
  /** The objects of compile steps that take part in the link, with IR or without. */
  readonly participants: readonly Carried[];
  readonly joined: readonly Part[];
  /** With the reason for each. */
  readonly apart: ReadonlyMap<Part, string>;
  readonly exports: ReadonlySet<string>;
  /** Weak definitions that have won, and so can be trusted. */
  readonly settledNames: ReadonlySet<string>;
}

function partOf(file: LinkFile, member: Member, { mentions }: Survey): Part[] {
  const { cargo } = member;
  const linkerNames = cargo && mentions.get(cargo.marker);
  if (!cargo?.ir || !linkerNames) return [];
  const { ir, sourcePath } = cargo;
  const module = parseModule(ir, `${sourcePath} (as IR)`);
  const definitions = definedSymbols(module);
  const assemblyNames = namesInAssembly(module);
  const isPinned = (global: GlobalValue): boolean =>
    assemblyNames.has(global.name) || (global.kind === "variable" && global.section !== null);
  const pinned = definitions.filter((global) => global.isLocal && isPinned(global));
  return [{ ...cargo, file, member, ir, module, linkerNames, definitions, assemblyNames, pinned }];
}

/** The labels that its inline assembly defines by name. */
export function assemblyLabels(irText: string): string[] {
  const texts = [...irText.matchAll(/ asm (?:\w+ )*"([^"]*)"/g)].map(([, text]) => text.replace(/\\0[9AD]/g, "\n"));
  return texts.flatMap(
    (text) => text.match(/(?<=(?:^|;|\.macro )\s*)[A-Za-z_.][\w.]*(?=\s*:)|(?<=\.(macro|equ|set)\s+)[\w.]+/gm) ?? [],
  );
}

function mostCommon(keys: readonly string[]): string | undefined {
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return [...counts].sort(([, a], [, b]) => b - a)[0]?.[0];
}

const settingsOf = ({ module }: Part): string => sharedSettings(module, chooseTarget([module], {}));

/** Whether a changed copy in another folder would match the same patterns. */
export function isMovable(file: LinkFile, script: ScriptFacts): boolean {
  const matchesAt = (member: Member, path: string): string => script.matchesOf(scriptNames(file, member, path));
  return file.members.every((member) => matchesAt(member, file.path) === matchesAt(member, `/${basename(file.path)}`));
}

/** What can be told from each part alone and the names in the others. */
function reasonsToStayApart(
  parts: readonly Part[],
  script: ScriptFacts,
  { mentions, liveNames }: Survey,
): Map<Part, string> {
  const called = calledNames(parts.map(({ module }) => module));
  const isEntered = ({ name, isLocal }: GlobalValue): boolean =>
    !called.has(name) && (isLocal || (liveNames?.has(name) ?? true));
  const usualSettings = mostCommon(parts.map(settingsOf));
  const ordinaryFile = script.matchesOf([`/${PROGRAM_NAME}`]);
  const ownNames = new Map(
    parts.map((part) => [part, new Set([...part.definitions.map(({ name }) => name), ...assemblyLabels(part.ir)])]),
  );
  const isTaken = (name: string, part: Part): boolean =>
    mentions.get(name)?.some((file) => !part.linkerNames.includes(file)) ||
    parts.some((other) => other !== part && ownNames.get(other)?.has(name));
  const isSingledOut = (name: string): boolean => {
    const stem = name.match(/^\.(text|rodata|data|bss)\./)?.[0];
    return stem !== undefined && script.matchesOf([name]) !== script.matchesOf([`${stem}\0`]);
  };

  const reasonFor = (part: Part): string | undefined => {
    const { file, member, module, definitions } = part;
    if (settingsOf(part) !== usualSettings) return "it was compiled with other target options than the rest";
    if (!isMovable(file, script) || script.matchesOf(scriptNames(file, member, file.path)) !== ordinaryFile) {
      return "the linker script names the file";
    }
    const ownSections = member.object?.sections.filter(({ name }) => module.globals.has(name.replace(/^\.\w+\./, "")));
    const section = ownSections?.find(({ name }) => isSingledOut(name));
    if (section) return `the linker script names its section ${section.name}`;
    if (module.assembly.trim()) return "it has top-level assembly";
    const wrapped = definitions.find(({ name, isLocal }) => !isLocal && script.wrappedNames.has(name));
    if (wrapped) return `it defines '${wrapped.name}', which --wrap names`;
    const memory = definitions.find(({ name }) => /^(__aeabi_)?mem(cpy|move|set|clr)[48]?$/.test(name));
    if (memory) return `it defines '${memory.name}', which generated code calls`;
    const shared = unguardedVariable(module, isEntered);
    if (shared) return `a handler in it writes '${shared}', which is not volatile`;
    const clash = [...part.pinned.map(({ name }) => name), ...assemblyLabels(part.ir)].find((name) =>
      isTaken(name, part),
    );
    return clash && `its local '${clash}' must keep a name that another file also has`;
  };
  return new Map(
    parts.flatMap((part) => [reasonFor(part)].flatMap((reason) => (reason ? [[part, reason] as const] : []))),
  );
}

/** Among equally strong definitions, the order of the files decides or the linker complains. Joining would change that. */
function separateLosers(parts: readonly Part[], apart: Map<Part, string>, { mentions, strongNames }: Survey): void {
  for (let count = -1; count !== apart.size; ) {
    count = apart.size;
    const joined = parts.filter((part) => !apart.has(part));
    const joinedFiles = new Set(joined.flatMap(({ linkerNames }) => linkerNames));
    const seen = new Set<string>();
    for (const part of joined) {
      const loser = part.definitions.find(({ name, linkage, isLocal }) => {
        if (isLocal || linkage.endsWith("_odr") || (linkage === "weak" && strongNames.has(name))) return false;
        const isDuplicate = linkage === "external" && seen.has(name);
        if (linkage === "external") seen.add(name);
        return isDuplicate || !joinedFiles.has(mentions.get(name)?.[0] ?? part.linkerNames[0]);
      });
      if (loser) apart.set(part, `another file also defines '${loser.name}'`);
    }
  }
}

/** Members of one archive can share a name, and then the linker's report cannot tell whose a mention is. */
function namesOfNamesakes(joined: readonly Part[]): string[] {
  const markers = new Set(joined.map(({ marker }) => marker));
  const others = joined.flatMap(({ file, member }) => file.members.filter(({ name }) => name === member.name));
  const namesakes = others.filter(({ cargo }) => !cargo || !markers.has(cargo.marker));
  return namesakes.flatMap(({ object }) => object?.symbols.map(({ name }) => name) ?? []);
}

export function makePlan(files: readonly LinkFile[], script: ScriptFacts, survey: Survey, mayJoin: boolean): Plan {
  const participants = new Map<string, Carried>();
  const parts: Part[] = [];
  for (const file of files) {
    for (const member of file.members) {
      const { cargo } = member;
      if (!cargo || participants.has(cargo.marker) || !survey.mentions.has(cargo.marker)) continue;
      participants.set(cargo.marker, cargo);
      if (mayJoin) parts.push(...partOf(file, member, survey));
    }
  }
  const apart = reasonsToStayApart(parts, script, survey);
  separateLosers(parts, apart, survey);

  const joined = parts.filter((part) => !apart.has(part));
  const joinedFiles = new Set(joined.flatMap(({ linkerNames }) => linkerNames));
  const wanted = new Set([
    ...script.names,
    ...namesOfNamesakes(joined),
    ...joined.flatMap((part) => [...part.assemblyNames]),
  ]);
  const helperTests = joined.map(({ module }) => runTimeHelpers(module));
  const isNeeded = ({ name, section }: GlobalValue): boolean =>
    script.keepsAllNames ||
    wanted.has(name) ||
    (section !== null && (survey.liveNames?.has(name) ?? true)) ||
    helperTests.some((isHelper) => isHelper(name)) ||
    (survey.mentions.get(name)?.some((file) => !joinedFiles.has(file)) ?? false);
  const globals = joined.flatMap(({ definitions }) => definitions.filter(({ isLocal }) => !isLocal));
  const exported = [...globals.filter(isNeeded), ...joined.flatMap(({ pinned }) => pinned)];
  const settled = globals.filter(
    ({ linkage, name }) =>
      linkage === "weak" && !script.assignedNames.has(name) && joinedFiles.has(survey.mentions.get(name)?.[0] ?? ""),
  );
  return {
    participants: [...participants.values()],
    joined,
    apart,
    exports: new Set(exported.map(({ name }) => name)),
    settledNames: new Set(settled.map(({ name }) => name)),
  };
}
