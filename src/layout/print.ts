/**
 * Prints an object as assembly that GNU as and llvm-mc accept. Every choice of layout is already made and every width
 * is spelled out, so they assemble it to code of the same shape.
 */
import { Tag } from "../elf/attributes.js";
import { SectionFlag, SectionType } from "../elf/constants.js";
import type { ObjectFile, ObjectGroup, ObjectSection, ObjectSymbol } from "../elf/object.js";
import { readAttributes } from "../elf/read-attributes.js";
import { addTo } from "../support/lists.js";
import type { Target } from "../target/target.js";
import { ContentPrinter } from "./print-contents.js";
import { isMapping, offsetOfSymbol, PlaceNames, quotedBytes, spelled } from "./print-names.js";

// biome-ignore format: a table
const flagLetters: readonly (readonly [number, string])[] = [
  [SectionFlag.alloc, "a"], [SectionFlag.write, "w"], [SectionFlag.execute, "x"], [SectionFlag.merge, "M"],
  [SectionFlag.strings, "S"], [SectionFlag.tls, "T"], [SectionFlag.linkOrder, "o"], [SectionFlag.retain, "R"],
  [SectionFlag.pureCode, "y"], [SectionFlag.exclude, "e"],
];
// biome-ignore format: a table
const typeNames: Readonly<Record<number, string>> = {
  [SectionType.progbits]: "progbits", [SectionType.nobits]: "nobits", [SectionType.note]: "note",
  [SectionType.initArray]: "init_array", [SectionType.finiArray]: "fini_array", [SectionType.preinitArray]: "preinit_array",
};
const symbolTypeNames: Readonly<Record<string, string>> = { function: "function", object: "object", tls: "tls_object" };

const quotedText = (text: string): string => quotedBytes(Buffer.from(text));

function preamble(object: ObjectFile, target: Target): string[] {
  const lines = [".syntax unified", `.cpu ${target.cpu}`, `.fpu ${target.fpu === "none" ? "softvfp" : target.fpu}`];
  for (const [tag, value] of readAttributes(object, "")) {
    if (tag === Tag.cpuName || tag === Tag.compatibility) continue;
    lines.push(`.eabi_attribute ${tag}, ${typeof value === "string" ? quotedText(value) : value}`);
  }
  return [...lines, ".thumb"];
}

function declaration(symbol: ObjectSymbol, names: PlaceNames): string[] {
  const { name, binding, visibility, type, sizeBytes, section, value } = symbol;
  if (type === "file") return [`.file ${quotedText(name)}`];
  const text = names.spell(symbol);
  const lines: string[] = [];
  if (binding === "weak") lines.push(`.weak ${text}`);
  else if (binding === "global" && section !== "undefined") lines.push(`.global ${text}`);
  if (visibility !== "default") lines.push(`.${visibility} ${text}`);
  if (section === "common") return [...lines, `.comm ${text}, ${sizeBytes}, ${value}`];
  if (type !== "none") lines.push(`.type ${text}, %${symbolTypeNames[type]}`);
  if (sizeBytes > 0) lines.push(`.size ${text}, ${sizeBytes}`);
  if (section === "absolute") lines.push(`.set ${text}, ${value}`);
  return lines;
}

const indented = (lines: readonly string[]): string[] => lines.map((line) => `\t${line}`);

class Printer {
  private readonly names: PlaceNames;
  private readonly symbols = new Map<ObjectSymbol["section"], ObjectSymbol[]>();
  private readonly groups = new Map<ObjectSection, ObjectGroup>();
  private readonly seenKeys = new Set<string>();

  constructor(
    private readonly object: ObjectFile,
    private readonly target: Target,
  ) {
    this.names = new PlaceNames(object.symbols);
    for (const symbol of object.symbols) if (symbol.type !== "section") addTo(this.symbols, symbol.section, symbol);
    for (const group of object.groups) for (const section of group.sections) this.groups.set(section, group);
  }

  print(): string {
    const { object, target, names } = this;
    const loose = (["absolute", "common", "undefined"] as const).flatMap((place) => this.symbols.get(place) ?? []);
    // Labels are printed only once every section has asked for those that it needs.
    const parts = object.sections
      .filter((section) => section.type !== SectionType.armAttributes)
      .map((section, index) => {
        const contents = new ContentPrinter(section, this.symbols.get(section) ?? [], names, target);
        return { section, contents, head: this.sectionHead(section, index), tail: contents.otherRelocations() };
      });
    const lines = [
      indented([...preamble(object, target), ...loose.flatMap((symbol) => declaration(symbol, names))]),
      ...parts.map(({ section, contents, head, tail }) =>
        ["", ...indented(head)].concat(this.body(section, contents), indented(tail)),
      ),
    ];
    return `${lines.flat().join("\n")}\n`;
  }

  private sectionHead(section: ObjectSection, index: number): string[] {
    const { name, flags, type, entryBytes, linkedTo, alignBytes } = section;
    const group = this.groups.get(section);
    const letters = flagLetters.map(([flag, letter]) => (flags & flag ? letter : "")).join("") + (group ? "G" : "");
    const words = [spelled(name), `"${letters}"`, `%${typeNames[type] ?? `0x${type.toString(16)}`}`];
    if (flags & SectionFlag.merge) words.push(`${entryBytes}`);
    if (flags & SectionFlag.linkOrder) words.push(linkedTo ? this.names.of(linkedTo, 0) : "0");
    if (group) words.push(spelled(group.signature.name), ...(group.isComdat ? ["comdat"] : []));
    const key = `${name}\0${group?.signature.name ?? ""}`;
    // An assembler starts with a .text of its own, whose flags it will not change.
    if (this.seenKeys.has(key) || flags & SectionFlag.retain) words.push("unique", `${index}`);
    this.seenKeys.add(key);
    return [`.section ${words.join(",")}`, ...(alignBytes > 1 ? [`.balign ${alignBytes}`] : [])];
  }

  private labelLines(section: ObjectSection): [number, string[]][] {
    const byOffset = new Map<number, string[]>();
    for (const symbol of this.symbols.get(section) ?? []) {
      if (isMapping(symbol)) continue;
      const directives = [...declaration(symbol, this.names), ...(symbol.type === "function" ? [".thumb_func"] : [])];
      addTo(byOffset, offsetOfSymbol(symbol), [...indented(directives), `${this.names.spell(symbol)}:`].join("\n"));
    }
    for (const [offsetBytes, name] of this.names.in(section)) addTo(byOffset, offsetBytes, `${name}:`);
    return [...byOffset].sort(([left], [right]) => left - right);
  }

  private body(section: ObjectSection, contents: ContentPrinter): string[] {
    const labels = this.labelLines(section);
    const lines: string[] = [];
    let next = 0;
    /** A label that falls inside an instruction or outside the section is defined by its distance. */
    const addLabels = (atBytes: number, beforeBytes: number): void => {
      for (; next < labels.length && labels[next][0] < beforeBytes; next++) {
        const [offsetBytes, texts] = labels[next];
        const distant = (text: string): string =>
          text.replace(/(\t\.thumb_func\n)?(.*):$/, `\t.set $2, .+${offsetBytes - atBytes}`);
        lines.push(...(offsetBytes === atBytes ? texts : texts.map(distant)));
      }
    };
    for (const { offsetBytes, sizeBytes, text } of contents.lines) {
      const endBytes = offsetBytes + sizeBytes;
      for (let atBytes = offsetBytes; atBytes < endBytes; ) {
        addLabels(atBytes, text === null ? atBytes + 1 : endBytes);
        const cutBytes = Math.min(endBytes, labels.at(next)?.[0] ?? endBytes);
        for (const line of text === null ? contents.dataText(atBytes, cutBytes) : [text]) lines.push(`\t${line}`);
        atBytes = cutBytes;
      }
    }
    addLabels(section.sizeBytes, Number.POSITIVE_INFINITY);
    return lines;
  }
}

export function printAssembly(object: ObjectFile, target: Target): string {
  return new Printer(object, target).print();
}
