/** Writes IR in the dialect of LLVM 22, without debug information. */
import type { GlobalAlias, GlobalValue, GlobalVariable, IrFunction, Module } from "../module.js";
import { spellInstruction, spellSignature } from "./instructions.js";
import { quote, Speller, spellName, words } from "./speller.js";

const unnamedAddressWords = { none: "", local: "local_unnamed_addr", global: "unnamed_addr" };

function symbolWords({ linkage, visibility, isLocal }: GlobalValue): string {
  return words(linkage !== "external" && linkage, visibility !== "default" && !isLocal && visibility);
}

function placement({ section, comdat, alignBytes }: GlobalValue): string[] {
  return [
    section === null ? "" : `section ${quote(section)}`,
    comdat === null ? "" : `comdat($${spellName(comdat.name)})`,
    alignBytes === 0 ? "" : `align ${alignBytes}`,
  ].filter(Boolean);
}

function spellData(speller: Speller, global: GlobalVariable | GlobalAlias): string {
  const start = words(
    `@${spellName(global.name)} =`,
    global.kind === "variable" && global.initializer === null && global.linkage === "external" && "external",
    symbolWords(global),
    global.threadLocal && "thread_local",
    unnamedAddressWords[global.unnamedAddress],
  );
  if (global.kind === "alias") {
    return `${start} alias ${speller.type(global.valueType)}, ${speller.typed(global.aliasee)}`;
  }
  const definition = words(
    start,
    global.externallyInitialized && "externally_initialized",
    global.isConstant ? "constant" : "global",
    speller.type(global.valueType),
    global.initializer && speller.value(global.initializer),
  );
  return words([definition, ...placement(global)].join(", "), speller.group(global.attributes));
}

function spellFunction(speller: Speller, subject: IrFunction): string {
  const { prototype, isDeclaration, signature } = subject;
  speller.enter(subject);
  const parameters = subject.parameters.map((parameter, index) => {
    const attributes = speller.attributes(prototype.parameterAttributes[index]);
    return words(speller.type(parameter.type), attributes, !isDeclaration && speller.value(parameter));
  });
  if (prototype.type.variadic) parameters.push("...");
  const header = words(
    isDeclaration ? "declare" : "define",
    symbolWords(subject),
    prototype.callingConvention,
    speller.attributes(prototype.resultAttributes),
    speller.type(prototype.type.result),
    `@${spellName(subject.name)}(${parameters.join(", ")})`,
    unnamedAddressWords[subject.unnamedAddress],
    speller.group(prototype.attributes),
    ...placement(subject),
  );
  if (isDeclaration) return header;
  const blocks = subject.blocks.map((block) => {
    const lines = block.instructions().map((instruction) => `  ${spellInstruction(speller, instruction)}\n`);
    return `${speller.local(block)}:\n${lines.join("")}`;
  });
  return `${words(header, "{", signature && spellSignature(signature))}\n${blocks.join("\n")}}`;
}

function spellFlags({ flags }: Module): string[] {
  if (flags.size === 0) return [];
  const nodes = [...flags].map(([name, value], number) => `!${number} = !{i32 1, !${quote(name)}, i32 ${value}}`);
  return [`!llvm.module.flags = !{${nodes.map((_, number) => `!${number}`).join(", ")}}`, ...nodes];
}

function joinParagraphs(paragraphs: readonly (readonly string[])[]): string {
  const texts = paragraphs.map((lines) => lines.filter(Boolean).join("\n"));
  return `${texts.filter(Boolean).join("\n\n")}\n`;
}

/** For people: ordinary or legal IR, without the attribute groups that it refers to. */
export function printFunction(subject: IrFunction): string {
  const speller = new Speller();
  const text = spellFunction(speller, subject);
  return joinParagraphs([speller.typeDefinitions, [text]]);
}

export function printModule(module: Module): string {
  const speller = new Speller();
  const globals = [...module.globals.values()];
  const data = globals.filter((global) => global.kind !== "function").map((global) => spellData(speller, global));
  const code = globals.filter((global) => global.kind === "function").map((global) => [spellFunction(speller, global)]);
  const comdats = new Map(globals.flatMap(({ comdat }) => (comdat ? [[comdat.name, comdat.selection]] : [])));
  const assemblyLines = module.assembly === "" ? [] : module.assembly.replace(/\n$/, "").split("\n");
  return joinParagraphs([
    [
      `source_filename = ${quote(module.sourceName)}`,
      module.dataLayout && `target datalayout = ${quote(module.dataLayout)}`,
      module.triple && `target triple = ${quote(module.triple)}`,
    ],
    assemblyLines.map((line) => `module asm ${quote(line)}`),
    speller.typeDefinitions,
    [...comdats].map(([name, selection]) => `$${spellName(name)} = comdat ${selection}`),
    data,
    ...code,
    [...speller.groups].map(([text, number]) => `attributes #${number} = { ${text} }`),
    spellFlags(module),
  ]);
}
