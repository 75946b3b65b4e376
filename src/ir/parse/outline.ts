/** The first reading of a file. It finds where each thing is, so that the second meets no unknown global name. */
import { present } from "../../support/errors.js";
import type { Reader } from "./reader.js";
import { type Name, stringText } from "./tokens.js";

/** A global whose text is still to be parsed. */
export interface Entity {
  readonly kind: "variable" | "declaration" | "definition";
  readonly start: number;
  readonly end: number;
}

/** How far back an error's explanation starts, to include the statement that may have ended too soon. */
const MAX_CONTEXT_CHARACTERS = 5000;
const entitySummaries = ["a type", "a value"];
const statementSummaries = ["an instruction", "an integer comparison", "a float comparison", ...entitySummaries];

/** The fault is in what starts at `start`, unless the statement before it could have gone on further. */
function syntaxError({ parser, text }: Reader, whole: "Module" | "Body", previous: number, start: number): Error {
  const summaries = whole === "Body" ? statementSummaries : entitySummaries;
  const alone = parser.explain(whole === "Body" ? "Statement" : "Part", start, summaries);
  const from = start - previous < MAX_CONTEXT_CHARACTERS ? previous : start;
  const continued = parser.explain(whole, from, summaries);
  const [near, far] = [present(alone.place), present(continued.place)];
  const goesFurther = (far.line - near.line || far.column - near.column) > 0;
  return goesFurther || text.slice(start).trim() === "" ? continued : alone;
}

/** Reads statements up to the closing brace. */
export function readBody(reader: Reader, rule: "Statement" | "StatementSyntax", start: number): number {
  const { parser } = reader;
  let previous = start;
  let position = start;
  while (parser.tryParse(rule, position) !== undefined) {
    previous = position;
    position = parser.end;
  }
  if (parser.tryParse("ClosingBrace", position) === undefined) throw syntaxError(reader, "Body", previous, position);
  return parser.end;
}

export function readOutline(reader: Reader): Entity[] {
  const { parser } = reader;
  const entities: Entity[] = [];
  let previous = 0;
  let position = 0;
  let lastBody = -1;
  for (let entity = parser.tryParse("Entity"); entity !== undefined; entity = parser.tryParse("Entity", position)) {
    if (entity !== null) entities.push(entity);
    previous = position;
    position = parser.end;
    lastBody = entity?.kind === "definition" ? position : -1;
    if (lastBody < 0) continue;
    position = parser.tryParse("bodyText", lastBody) ?? readBody(reader, "StatementSyntax", lastBody);
    previous = position;
  }
  if (parser.tryParse("End", position) === undefined) {
    // A stray brace in the last body would have ended it early.
    if (lastBody >= 0) readBody(reader, "StatementSyntax", lastBody);
    throw syntaxError(reader, "Module", previous, position);
  }
  if (position === 0) reader.fail("there is no LLVM IR in this file", 0);
  return entities;
}

export function outlineActions(reader: Reader) {
  const { module } = reader;
  return {
    bodyText: (_: number, end: number): number => end,
    Entity_variable: (start: number, end: number): Entity => ({ kind: "variable", start, end }),
    Entity_declaration: (start: number, end: number): Entity => ({ kind: "declaration", start, end }),
    FunctionOpening: (start: number, end: number): Entity => ({ kind: "definition", start, end }),
    Entity_type: (name: Name, start: number): null => reader.types.note(name, start),
    Entity_group: (number: number, start: number): null => reader.attributes.note(number, start),
    Entity_node: (number: number, start: number): null => reader.metadata.note(number, start),

    Entity_namedNode(name: string, items: readonly (number | null)[]): null {
      const numbers = items.filter((item) => item !== null);
      reader.metadata.named.set(name.slice(1), numbers);
      return null;
    },

    Entity_comdat(name: Name, selection: string, start: number): null {
      if (reader.comdats.has(name)) reader.fail(`the comdat $${name} is defined twice`, start);
      reader.comdats.set(name, { name: String(name), selection });
      return null;
    },

    Entity_source(name: string): null {
      module.sourceName = stringText(name);
      return null;
    },

    Entity_target(what: "triple" | "datalayout", text: string, start: number): null {
      if (what === "triple") module.triple = stringText(text);
      else module.dataLayout = stringText(text);
      if (what === "triple" || module.triple === "") module.targetOrigin = reader.origin(start, -1);
      return null;
    },

    Entity_assembly(line: string, start: number): null {
      if (module.assembly === "") module.assemblyOrigin = reader.origin(start, -1);
      module.assembly += `${stringText(line)}\n`;
      return null;
    },
  };
}
