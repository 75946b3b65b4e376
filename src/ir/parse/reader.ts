/** What the actions share while one file is parsed. */
import { IrParser } from "../../generated/ir.js";
import { InputError } from "../../support/errors.js";
import type { Origin } from "../instruction.js";
import { type Comdat, type GlobalValue, Module } from "../module.js";
import { AttributeTable, attributeActions } from "./attributes.js";
import { callActions } from "./calls.js";
import { globalActions } from "./globals.js";
import { instructionActions } from "./instructions.js";
import { MetadataTable, metadataActions } from "./metadata.js";
import { outlineActions } from "./outline.js";
import type { Scope } from "./scope.js";
import { tokenActions } from "./tokens.js";
import { TypeTable, typeActions } from "./types.js";
import { valueActions } from "./values.js";

function makeActions(reader: Reader) {
  return {
    ...tokenActions(reader),
    ...outlineActions(reader),
    ...typeActions(reader),
    ...attributeActions(reader),
    ...valueActions(reader),
    ...globalActions(reader),
    ...instructionActions(reader),
    ...callActions(reader),
    ...metadataActions(),
  };
}

export class Reader {
  readonly module = new Module();
  readonly parser: IrParser<ReturnType<typeof makeActions>>;
  readonly codes: Uint8Array;
  readonly types = new TypeTable(this);
  readonly attributes = new AttributeTable(this);
  readonly metadata = new MetadataTable(this);
  /** By the name that the text uses, which for numbered globals and old intrinsics is not the symbol's. */
  readonly globals = new Map<string | number, GlobalValue>();
  readonly comdats = new Map<string | number, Comdat>();
  /** One for each function with a body. A `blockaddress` may look into it before or after the body is read. */
  readonly scopes = new Map<GlobalValue, Scope>();
  /** The function whose body is being read. */
  scope: Scope | null = null;

  constructor(
    readonly text: string,
    readonly file: string,
  ) {
    this.parser = new IrParser(text, file, makeActions(this));
    this.codes = this.parser.codes;
  }

  fail(message: string, offset: number): never {
    throw new InputError(message, this.parser.place(offset));
  }

  origin(offset: number, debugNode: number): Origin {
    return { file: this.file, line: this.parser.lineOf(offset), column: this.parser.columnOf(offset), debugNode };
  }
}
