/** Every directive, by its name in lower case. */
import { InputError } from "../../support/errors.js";
import type { Directive } from "./arguments.js";
import { conditionalDirectives } from "./conditionals.js";
import { dataDirectives } from "./data.js";
import { fileDirectives } from "./files.js";
import { frameDirectives } from "./frames.js";
import { lineDirectives } from "./lines.js";
import { macroDirectives } from "./macros.js";
import { sectionDirectives } from "./sections.js";
import { symbolDirectives } from "./symbols.js";
import { targetDirectives } from "./target.js";
import { unwindDirectives } from "./unwind.js";

let directives: Map<string, Directive> | undefined;

/** A key of each table holds one or more names, separated by spaces. */
function allDirectives(): Map<string, Directive> {
  const tables = [
    conditionalDirectives,
    dataDirectives,
    fileDirectives,
    frameDirectives,
    lineDirectives,
    macroDirectives,
    sectionDirectives,
    symbolDirectives,
    targetDirectives,
    unwindDirectives,
  ];
  const byName = new Map<string, Directive>();
  for (const table of tables) {
    for (const [names, directive] of Object.entries(table))
      for (const name of names.split(" ")) byName.set(name, directive);
  }
  return byName;
}

export function directiveNamed(name: string): Directive {
  directives ??= allDirectives();
  const directive = directives.get(name);
  if (directive) return directive;
  throw new InputError(`unknown directive \`${name}\``);
}
