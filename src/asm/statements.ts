/** Reads one statement by the grammar and acts on it, leaving a template if the line cache wants one. */
import type { Label } from "../layout/program.js";
import type { Assembler } from "./assembler.js";
import type { Directive } from "./directives/arguments.js";
import { directiveNamed } from "./directives/index.js";
import { assign, freezeOperands } from "./directives/symbols.js";
import type { Replay, Template } from "./line-cache.js";
import { Hole } from "./line-shape.js";

const doNothing: Replay = () => {};

export function readStatement(assembler: Assembler): Replay | null {
  const { source, lineCache } = assembler;
  const head = source.read("Head");
  if (head.kind === "blank") return doNothing;
  if (head.kind === "line-marker") {
    source.renumber(head.file, head.line);
    return null;
  }
  source.statementStart = head.start;
  switch (head.kind) {
    case "name":
      return performNamed(assembler, head.name.toLowerCase());
    case ":":
      enterLabel(assembler, assembler.symbols.define(head.name));
      if (lineCache.wantsTemplate) lineCache.keepTemplate(loneLabelTemplate(assembler));
      break;
    case "comment":
      if (/^#(include|define)\b/.test(head.text))
        assembler.warn("this line is a comment; to preprocess it, name the file .S");
      break;
    case ".req":
      aliasRegister(assembler, head.name);
      break;
    default:
      assign(assembler, head.name, source.read("Assigned"), head.kind === "=");
      if (head.kind === "==") freezeOperands(assembler, head.name);
  }
  return null;
}

function performNamed(assembler: Assembler, name: string): Replay | null {
  const { macros, lineCache, source } = assembler;
  const macro = macros.named(name);
  if (macro) {
    macros.expand(assembler, macro);
    return null;
  }
  if (!name.startsWith(".")) return assembler.instructions.read(name);
  const directive = directiveNamed(name);
  const nameEnd = source.statementStart + name.length;
  const replay = performDirective(assembler, directive, name);
  if (lineCache.wantsTemplate) lineCache.keepTemplate(directiveTemplate(assembler, directive, name, nameEnd));
  return replay;
}

function performDirective(assembler: Assembler, directive: Directive, name: string): Replay | null {
  const { symbols } = assembler;
  const { useCount } = symbols;
  const work = directive(assembler, name);
  if (!work) return null;
  const replay = symbols.useCount === useCount ? work : null;
  work();
  return replay;
}

/** If the directive cannot work from holes, this still spares reading its name. */
function directiveTemplate(assembler: Assembler, directive: Directive, name: string, nameEnd: number): Template {
  const { lineCache } = assembler;
  const prepared = directive.prepare?.(assembler, nameEnd);
  if (prepared) return () => performDirective(assembler, prepared, name);
  const nameEndColumn = nameEnd - lineCache.start;
  return () => {
    assembler.source.resumeAt(lineCache.start + nameEndColumn);
    return performDirective(assembler, directive, name);
  };
}

/** Null unless the label just read is alone on its line. */
function loneLabelTemplate(assembler: Assembler): Template | null {
  const { lineCache, symbols, source } = assembler;
  const { holeCount, kinds, ends, end, isWhole } = lineCache.shape;
  if (holeCount !== 1 || kinds[0] !== Hole.symbol || ends[0] + 1 !== source.offset) return null;
  if (!isWhole || source.parser.text.slice(source.offset, end).trim() !== "") return null;
  return () => {
    enterLabel(assembler, symbols.defineAgain(lineCache.labelIn(0)));
    return null;
  };
}

function enterLabel(assembler: Assembler, label: Label): void {
  assembler.instructions.blocks.closeImplicit();
  if (!assembler.nextLabelIsFunction || label.name === "" || label.name.startsWith(".L")) return;
  label.type = "function";
  assembler.nextLabelIsFunction = false;
}

function aliasRegister(assembler: Assembler, name: string): void {
  const { symbols } = assembler;
  const register = symbols.register(assembler.read("Choice"));
  const old = symbols.registerNamed(name);
  if (old >= 0 && old !== register) assembler.warn(`\`${name}\` keeps its register; use \`.unreq ${name}\` first`);
  else symbols.addRegisterAlias(name, register);
  assembler.forgetLines();
}
