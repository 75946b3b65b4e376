/** Choosing the section that statements go to. */
import { SectionFlag, SectionType } from "../../elf/constants.js";
import { type Group, impliedByName, type Label, type Section } from "../../layout/program.js";
import { InputError } from "../../support/errors.js";
import type { Assembler } from "../assembler.js";
import { Arguments, type Directive, type Directives, MAX_WORD, taking } from "./arguments.js";

const MAX_SUBSECTION = 8191;

// biome-ignore format: a table
const flagsByLetter = new Map(Object.entries({
  a: SectionFlag.alloc, w: SectionFlag.write, x: SectionFlag.execute, M: SectionFlag.merge, S: SectionFlag.strings,
  G: SectionFlag.group, T: SectionFlag.tls, o: SectionFlag.linkOrder, R: SectionFlag.retain, e: SectionFlag.exclude,
  y: SectionFlag.pureCode, "?": 0,
}));
const lettersByTag = new Map(Object.entries({ alloc: "a", write: "w", execinstr: "x", exclude: "e", tls: "T" }));
// biome-ignore format: a table
const typesByName = new Map<string, number>(Object.entries({
  progbits: SectionType.progbits, nobits: SectionType.nobits, note: SectionType.note, exidx: SectionType.armExidx,
  init_array: SectionType.initArray, fini_array: SectionType.finiArray, preinit_array: SectionType.preinitArray,
}));

interface Description {
  flags: number;
  type: number | null;
  entryBytes: number;
  linkedTo: Label | null;
  group: Group | null;
  unique: string;
}

function flagsOf(letters: string): number {
  let flags = 0;
  for (const [token] of letters.matchAll(/0x[\da-f]+|\d+|./gis)) {
    const flag = /^\d/.test(token) ? Number(token) : flagsByLetter.get(token);
    if (flag === undefined)
      throw new InputError(`unknown section flag '${token}'; choose from ${[...flagsByLetter.keys()].join("")}`);
    flags |= flag;
  }
  return flags >>> 0;
}

function typeNamed(name: string): number {
  const type = typesByName.get(name) ?? Number(name || Number.NaN);
  if (
    Number.isInteger(type) &&
    (type === SectionType.progbits || (type >= 0x60000000 && type <= MAX_WORD) || typesByName.has(name))
  )
    return type;
  throw new InputError(`unknown section type \`${name}\`; choose from ${[...typesByName.keys()].join(", ")}`);
}

/** `"flags", %type, entry size, linked symbol, group, comdat, unique, number`, where the flags say which are there. */
function describe(assembler: Assembler, given: Arguments, first: number): Description {
  const { list } = given;
  const found: Description = { flags: 0, type: null, entryBytes: 0, linkedTo: null, group: null, unique: "" };
  let position = first;
  const takesWord = (word: string): boolean =>
    list[position]?.kind === "word" && given.name(position) === word && ++position > 0;
  let letters = list[position]?.kind === "text" ? given.text(position++) : "";
  for (let next = list[position]; next?.kind === "tag" || next?.kind === "text"; next = list[++position]) {
    const name = next.kind === "tag" ? next.name : next.bytes;
    if (found.type !== null) break;
    if (lettersByTag.has(name)) letters += lettersByTag.get(name);
    else found.type = typeNamed(name);
  }
  found.flags = flagsOf(letters);
  if (found.flags & SectionFlag.merge) found.entryBytes = given.integer(position++, 1, MAX_WORD);
  if (found.flags & SectionFlag.linkOrder) found.linkedTo = given.label(position++);
  if (found.flags & SectionFlag.group)
    found.group = assembler.program.group(given.name(position++), takesWord("comdat"));
  else if (letters.includes("?")) found.group = assembler.output.part.section.group;
  if (takesWord("unique")) found.unique = `${given.integer(position++, 0, MAX_WORD)}`;
  if (position < list.length) throw new InputError("these flags take no more arguments");
  found.flags = (found.flags & ~SectionFlag.group) >>> 0;
  return found;
}

function sectionFor(assembler: Assembler, name: string, described: Description): Section {
  const implied = impliedByName(name);
  const { group, linkedTo } = described;
  // A name's usual flags are added to those given, unless they contradict it.
  const usual = SectionFlag.alloc | SectionFlag.write | SectionFlag.execute;
  const flags = (described.flags | (described.flags & usual & ~implied.flags ? 0 : implied.flags)) >>> 0;
  const unique = described.unique + (linkedTo?.name ?? "");
  const section = assembler.program.section(name, { type: described.type ?? implied.type, flags, group, unique });
  if (described.flags !== 0 && (section.flags & usual) !== (flags & usual)) {
    assembler.warn(`section ${name} keeps the flags that it had before`);
  }
  const holdsAddresses = section.type >= SectionType.initArray && section.type <= SectionType.preinitArray;
  section.entryBytes ||= holdsAddresses ? 4 : described.entryBytes;
  section.flags = (section.flags | (flags & (SectionFlag.pureCode | SectionFlag.retain))) >>> 0;
  section.linkedTo ??= linkedTo;
  return section;
}

function enter(assembler: Assembler, section: Section, subsection: number): void {
  if (subsection !== 0 && assembler.dialect === "smallest")
    throw new InputError("inline assembly cannot use subsections");
  assembler.output.enter(assembler.output.partOf(section, subsection));
}

const chooseSection: Directive = (assembler, directive) => {
  const { output } = assembler;
  const { name, rest } = assembler.read("SectionArguments");
  if (name === "" || name.includes("\0")) throw new InputError("a section needs a name without zero bytes");
  const given = new Arguments(assembler, directive, [null, ...rest]);
  const hasSubsection = directive === ".pushsection" && rest[0]?.kind === "value";
  let section: Section | null = null;
  return () => {
    // A name alone always means the same section.
    if (!section || rest.length > 0)
      section = sectionFor(assembler, name, describe(assembler, given, hasSubsection ? 2 : 1));
    if (directive === ".pushsection") output.stack.push({ part: output.part, previous: output.previous });
    enter(assembler, section, hasSubsection ? given.integer(1, 0, MAX_SUBSECTION) : 0);
  };
};

export const sectionDirectives: Directives = {
  ".section .pushsection": chooseSection,
  ".text .data .bss": taking(1, (assembler, given, name) => {
    enter(assembler, assembler.program.section(name), given.integer(0, 0, MAX_SUBSECTION, 0));
  }),
  ".subsection": taking(1, (assembler, given) => {
    enter(assembler, assembler.output.part.section, given.integer(0, 0, MAX_SUBSECTION));
  }),
  ".previous": taking(0, ({ output }) => output.enter(output.previous)),
  ".popsection": taking(0, ({ output }) => {
    const saved = output.stack.pop();
    if (!saved) throw new InputError("`.popsection` has no `.pushsection`");
    output.enter(saved.part, saved.previous);
  }),
};
