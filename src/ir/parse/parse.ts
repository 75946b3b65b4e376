/** Reads LLVM's textual IR. The syntax is in grammar/ir.ohm. Run `verifyModule` on the result before trusting it. */
import type { Module } from "../module.js";
import { finishVariable, type Header } from "./globals.js";
import { type Entity, readBody, readOutline } from "./outline.js";
import { Reader } from "./reader.js";
import { checkTarget } from "./refusals.js";
import { Scope } from "./scope.js";
import { isDroppedIntrinsic } from "./upgrade.js";

/** With no byte order mark, and a line feed for each lone carriage return, which would not end a comment. */
export function withPlainLines(text: string): string {
  const body = text.startsWith("\ufeff") ? text.slice(1) : text;
  return body.includes("\r") ? body.replace(/\r(?!\n)/g, "\n") : body;
}

function checkIsText(reader: Reader): void {
  if (/^BC\ufffd|^BC\xc0\xde/.test(reader.text)) {
    reader.fail("this is LLVM bitcode, not textual IR; give the file a name that ends in .bc", 0);
  }
  if (reader.text.includes("\0")) reader.fail("this is a binary file, not LLVM IR in UTF-8", 0);
}

/** Several names in the text can mean one symbol: `@"\01f"` and `@f`, or an intrinsic for different pointer types. */
function declareGlobals(reader: Reader, entities: readonly Entity[]): Map<Entity, Header> {
  const { module, parser } = reader;
  const headers = entities.map(({ kind, start }) =>
    parser.parse(kind === "variable" ? "VariableHeader" : "FunctionHeader", start),
  );
  const owners = new Map<string, Header>();
  for (const [index, header] of headers.entries()) {
    const { name, global, isDeclaration } = header;
    const rival = owners.get(global.name);
    if (reader.globals.has(name) || global.name === "" || (rival && !rival.isDeclaration && !isDeclaration)) {
      reader.fail(global.name === "" ? "a global needs a name" : `@${name} is defined twice`, entities[index].start);
    }
    reader.globals.set(name, global);
    if (!rival || !isDeclaration) owners.set(global.name, header);
  }
  for (const { global } of owners.values()) if (!isDroppedIntrinsic(global.name)) module.add(global);
  for (const { name, global } of headers) {
    const owner = module.globals.get(global.name);
    if (owner) reader.globals.set(name, owner);
    else reader.globals.delete(name);
  }
  return new Map(entities.map((entity, index) => [entity, headers[index]]));
}

function readFunction(reader: Reader, scope: Scope, { start, end }: Entity, { parameterNames }: Header): void {
  reader.scope = scope;
  for (const [index, name] of parameterNames.entries()) scope.define(name, scope.subject.parameters[index], start);
  scope.finish(readBody(reader, "Statement", end) - 1);
  reader.scope = null;
}

/** A function that `wantsBody` turns down keeps its linkage, so such a module is only for picking definitions from. */
export function parseModule(text: string, file: string, wantsBody?: (name: string) => boolean): Module {
  const reader = new Reader(withPlainLines(text), file);
  const { module } = reader;
  checkIsText(reader);
  const entities = readOutline(reader);
  checkTarget(module);
  reader.metadata.readModuleFlags();
  reader.types.resolveAll();
  const headers = declareGlobals(reader, entities);
  // The address of a label can be read only with the label's function.
  const readsAll = !wantsBody || text.includes("blockaddress");
  for (const { global, isDeclaration } of headers.values()) {
    if (global.kind === "function" && !isDeclaration && (readsAll || wantsBody(global.name)))
      reader.scopes.set(global, new Scope(reader, global));
  }
  for (const [entity, header] of headers) {
    const scope = reader.scopes.get(header.global);
    if (scope) readFunction(reader, scope, entity, header);
    else if (entity.kind === "variable") finishVariable(reader, header);
  }
  for (const scope of reader.scopes.values()) scope.nameAddressedBlocks();
  module.metadata.set(file, reader.metadata);
  return module;
}
