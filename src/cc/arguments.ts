/** Sorts a GCC or clang command line into what the compile step, the link step and thimble itself need. */
import { extname } from "node:path";
import type { CompileOptions } from "../driver/options.js";
import { sourceLanguage } from "../driver/read-inputs.js";
import { UsageError } from "../support/errors.js";

export interface Source {
  readonly path: string;
  /** As `-x` names it. */
  readonly language: string;
}

/** Options and finished inputs as words, and sources yet to be compiled, in order. */
export type LinkItem = string | Source;

type Mode = "link" | "-c" | "-S" | "preprocess" | "query";

export class Invocation {
  output: string | undefined;
  readonly sources: Source[] = [];
  /** For every tool: the processor, specs and system root. */
  readonly toolchainFlags: string[] = [];
  readonly compileFlags: string[] = [];
  /** What `-Wa,` and `-Xassembler` pass. */
  readonly assemblerFlags: string[] = [];
  readonly linkItems: LinkItem[] = [];
  hasInputs = false;
  /** What follows the last `-O`. */
  level: string | undefined;
  isVerbose = false;
  /** False under `-fno-lto`. */
  joinsProgram = true;
  /** Under `-flto=thin`, the link step compiles each file by itself, as a plan says. */
  isThin = false;
  readonly thin: { cacheFolder?: string; profilePath?: string; jobs?: number } = {};
  reportsStack = false;
  reportsSizes = false;
  usesSmallRuntime = false;
  usesLld = false;
  options: CompileOptions = {};

  constructor(readonly mode: Mode) {}
}

const takesNextWord =
  /^(-[oxIDULlTueBz]|-M[FTQ]|-(include|imacros|isystem|iquote|idirafter|iprefix|isysroot|iwithprefix(before)?|target|mllvm)|-X(linker|assembler|preprocessor|clang)|--?(param|specs|sysroot|entry))$/;
const linkFlag =
  /^(-[LlTuez]|-Wl,|-Xlinker$|--entry|-(nostdlib(\+\+)?|nostartfiles|nodefaultlibs|nolibc|static(-lib.*)?|s|r|no-pie|rdynamic)$|--?(rtlib|unwindlib)=)/;
const toolchainFlag =
  /^(-m(cpu|arch|fpu|float-abi)=|-m(thumb|arm|soft-float|hard-float|(big|little)-endian)$|--?(specs|sysroot|target|oslib|crt0)\b|-B)/;

type Rule = readonly [RegExp, (invocation: Invocation, value: string) => void];

const names = (earlier: readonly string[] | undefined, list: string): string[] => [
  ...(earlier ?? []),
  ...list.split(","),
];
const withOptions = (invocation: Invocation, more: CompileOptions): void => {
  invocation.options = { ...invocation.options, ...more };
};

function setEffort(invocation: Invocation, effort: string): void {
  if (effort !== "quick" && effort !== "normal" && effort !== "max")
    throw new UsageError("--effort is quick, normal or max");
  withOptions(invocation, { effort });
}

/** The options that no other tool sees as they are. The value is the pattern's first group. */
const rules: readonly Rule[] = [
  [/^-o(.+)$/s, (it, path) => (it.output = path)],
  [/^-O(.*)$/, (it, level) => (it.level = level)],
  [/^(?:-v|--verbose)$/, (it) => (it.isVerbose = true)],
  [
    /^-f((?:no-)?lto(?:=.*)?)$/,
    (it, kind) => ([it.joinsProgram, it.isThin] = [!kind.startsWith("no-"), kind === "lto=thin"]),
  ],
  [/^-flto-jobs=([1-9]\d*)$/, (it, count) => (it.thin.jobs = Number(count))],
  [/^--thin-cache=(.+)$/s, (it, folder) => (it.thin.cacheFolder = folder)],
  [/^--thin-profile=(.+)$/s, (it, path) => (it.thin.profilePath = path)],
  [/^-fstack-usage$/, (it) => (it.reportsStack = true)],
  [/^-fuse-ld=(.*)$/, (it, linker) => (it.usesLld = linker.includes("lld"))],
  [/^-Wa,(.*)$/s, (it, list) => it.assemblerFlags.push(...list.split(","))],
  [/^--sizes-by-file$/, (it) => (it.reportsSizes = true)],
  [/^--small-runtime$/, (it) => (it.usesSmallRuntime = true)],
  [/^--effort=(.*)$/, setEffort],
  [/^--verify$/, (it) => withOptions(it, { verify: true })],
  [/^--disable=(.*)$/, (it, list) => withOptions(it, { disable: names(it.options.disable, list) })],
  [/^--force=(.*)$/, (it, list) => withOptions(it, { force: names(it.options.force, list) })],
  [/^--bisect=(\d+)$/, (it, count) => withOptions(it, { bisect: Number(count) })],
];

function languageByName(path: string, isCxxDriver: boolean): string | null {
  const language = sourceLanguage(path);
  if (language) return isCxxDriver ? "c++" : language;
  const extension = extname(path);
  if (extension === ".S" || extension === ".sx") return "assembler-with-cpp";
  return extension === ".s" ? "assembler" : extension === ".ll" ? "ir" : null;
}

function modeOf(words: readonly string[]): Mode {
  if (words.some((word) => /^(--?print-|-dump(machine|(full)?version|specs)$)/.test(word))) return "query";
  if (words.some((word) => /^-(E|MM?|fsyntax-only|emit-llvm)$/.test(word))) return "preprocess";
  return words.includes("-S") ? "-S" : words.includes("-c") ? "-c" : "link";
}

/** Each option with the word that it takes, if any. */
function grouped(words: readonly string[]): string[][] {
  const groups: string[][] = [];
  for (let at = 0; at < words.length; at++) {
    const word = words[at];
    if (!takesNextWord.test(word)) groups.push([word]);
    else if (++at === words.length) throw new UsageError(`'${word}' needs a value after it`);
    else if (/^-[oxLlBI]$/.test(word)) groups.push([word + words[at]]);
    else if (/^--?(specs|sysroot|target|param)$/.test(word)) groups.push([`--${word.replace(/^-+/, "")}=${words[at]}`]);
    else groups.push([word, words[at]]);
  }
  return groups;
}

export function parseArguments(words: readonly string[], isCxxDriver: boolean): Invocation {
  const groups = grouped(words);
  const it = new Invocation(modeOf(groups.map(([word]) => word)));
  let forcedLanguage = "none";
  for (const group of groups) {
    const [word, value] = group;
    const rule = rules.find(([pattern]) => pattern.test(word));
    if (rule) rule[1](it, word.match(rule[0])?.[1] ?? "");
    else if (word === "-c" || word === "-S") it.compileFlags.push(...(it.mode === "preprocess" ? group : []));
    else if (word === "-Xassembler") it.assemblerFlags.push(value);
    else if (word.startsWith("-x")) forcedLanguage = word.slice(2);
    else if (toolchainFlag.test(word)) it.toolchainFlags.push(word);
    else if (linkFlag.test(word) && !/^-(undef|emit-llvm)$/.test(word)) it.linkItems.push(...group);
    else if (word.startsWith("-") && word !== "-") it.compileFlags.push(...group);
    else {
      const language = forcedLanguage === "none" ? languageByName(word, isCxxDriver) : forcedLanguage;
      const source = language === null ? null : { path: word, language };
      if (source) it.sources.push(source);
      it.linkItems.push(source ?? word);
      it.hasInputs = true;
    }
  }
  return it;
}
