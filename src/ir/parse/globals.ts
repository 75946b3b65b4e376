/** The headers of functions, variables and aliases, and the initialisers of the last two. */
import { undefinedConstant } from "../constants.js";
import { type Attributes, noAttributes } from "../instruction.js";
import { GlobalAlias, type GlobalValue, GlobalVariable, IrFunction, type Linkage } from "../module.js";
import { functionType, pointerType, type Type } from "../types.js";
import { describeType, isSized } from "../typing.js";
import { checkedAlignment, type Slot } from "./attributes.js";
import type { Reader } from "./reader.js";
import { type Name, stringText } from "./tokens.js";
import { upgradeDeclaration, upgradeIntrinsicName } from "./upgrade.js";
import { asConstant, type Operand, resolve } from "./values.js";

type Visibility = GlobalValue["visibility"];
type Ignored = "dso_local" | "dso_preemptable" | "dllimport" | "dllexport" | null;
type Modifier =
  Linkage | Visibility | Ignored | "unnamed_addr" | "local_unnamed_addr" | "thread_local" | "externally_initialized";
type Property = ((global: GlobalValue) => void) | null;
type Parameter = Slot & { readonly name: Name | null };

/** What is known of a global before any initialiser or body is read. */
export interface Header {
  readonly name: Name;
  readonly global: GlobalValue;
  readonly isDeclaration: boolean;
  readonly parameterNames: readonly (Name | null)[];
  readonly end: number;
}

export interface VariableRest {
  readonly initializer: Operand | null;
  readonly properties: readonly Property[];
  readonly attributes: Attributes;
}

function applyModifier(global: GlobalValue, modifier: Modifier): void {
  if (modifier === null || modifier === "dso_local" || modifier === "dso_preemptable") return;
  if (modifier === "dllimport" || modifier === "dllexport") return;
  if (modifier === "default" || modifier === "hidden" || modifier === "protected") global.visibility = modifier;
  else if (modifier === "unnamed_addr") global.unnamedAddress = "global";
  else if (modifier === "local_unnamed_addr") global.unnamedAddress = "local";
  else if (modifier === "thread_local") global.threadLocal = true;
  else if (modifier !== "externally_initialized") global.linkage = modifier;
  else if (global.kind === "variable") global.externallyInitialized = true;
}

/** A leading \01 tells LLVM not to decorate a name, which on ELF it never does anyway. */
export function symbolName(name: Name): string {
  if (typeof name === "number") return `__unnamed_${name}`;
  return name.startsWith("\x01") ? name.slice(1) : upgradeIntrinsicName(name);
}

export function finishVariable(reader: Reader, { global, isDeclaration, end }: Header): void {
  const { initializer, properties, attributes } = reader.parser.parse("VariableRest", end);
  for (const property of properties) property?.(global);
  if ((initializer === null) !== isDeclaration) {
    const fault = isDeclaration ? "is external, so it cannot have" : "is not external, so it needs";
    reader.fail(`@${global.name} ${fault} an initialiser`, end);
  }
  const type = global.kind === "variable" ? global.valueType : pointerType;
  const value = initializer === null ? null : asConstant(reader, resolve(reader, type, initializer, end), end);
  if (global.kind === "variable") {
    global.initializer = value;
    global.attributes = attributes;
  } else if (global.kind === "alias" && value !== null) global.aliasee = value;
}

function propertyActions(reader: Reader) {
  return {
    Property_unsupported: (word: string, start: number): Property => reader.fail(`'${word}' is not supported`, start),

    Property_align:
      (bytes: number, start: number): Property =>
      (global) => {
        global.alignBytes = checkedAlignment(reader, bytes, start);
      },

    Property_section:
      (name: string): Property =>
      (global) => {
        global.section = stringText(name) || null;
      },

    Property_comdat:
      (written: Name | null, start: number): Property =>
      (global) => {
        const name = written ?? global.name;
        global.comdat = reader.comdats.get(name) ?? reader.fail(`the comdat $${name} is not defined`, start);
      },

    Property_attachment:
      (debugNode: number | null): Property =>
      (global) => {
        if (debugNode !== null && global.origin.debugNode < 0) global.origin = { ...global.origin, debugNode };
      },
  };
}

export function globalActions(reader: Reader) {
  return {
    ...propertyActions(reader),
    ThreadLocal: (): Modifier => "thread_local",
    Initializer_aliasee: (aliasee: Operand): Operand => aliasee,

    VariableRest: (
      initializer: Operand | null,
      properties: readonly Property[],
      attributes: Attributes | null,
    ): VariableRest => ({ initializer, properties, attributes: attributes ?? noAttributes }),

    VariableHeader(
      name: Name,
      modifiers: readonly Modifier[],
      word: string,
      type: Type,
      start: number,
      end: number,
    ): Header {
      if (word === "ifunc") reader.fail("ifunc is not supported: it needs a dynamic loader", start);
      if (word !== "alias" && !isSized(type))
        reader.fail(`a variable cannot have the type ${describeType(type)}`, start);
      const global =
        word === "alias"
          ? new GlobalAlias(symbolName(name), type, undefinedConstant(pointerType))
          : new GlobalVariable(symbolName(name), type);
      if (global.kind === "variable") global.isConstant = word === "constant";
      global.origin = reader.origin(start, -1);
      for (const modifier of modifiers) applyModifier(global, modifier);
      const isDeclaration = word !== "alias" && (modifiers.includes("external") || global.linkage === "extern_weak");
      return { name, global, isDeclaration, parameterNames: [], end };
    },

    Parameter: (type: Type, attributes: Attributes | null, name: Name | null): Parameter => ({
      type,
      attributes: attributes ?? noAttributes,
      name,
    }),

    FunctionHeader(
      word: "define" | "declare",
      _attachments: unknown,
      modifiers: readonly Modifier[],
      convention: string | null,
      resultAttributes: Attributes | null,
      result: Type,
      name: Name,
      parameters: readonly Parameter[],
      dots: boolean | null,
      lateModifiers: readonly Modifier[],
      trailer: readonly (Property | Attributes)[],
      start: number,
      end: number,
    ): Header {
      const types = parameters.map((parameter) => parameter.type);
      const type = reader.types.composite(functionType(result, types, dots !== null), [result, ...types], start);
      const lists = trailer.filter((item): item is Attributes => item !== null && typeof item === "object");
      const attributes = lists.length === 1 ? lists[0] : new Map(lists.flatMap((list) => [...list]));
      const { attributes: table } = reader;
      const prototype = table.prototype(
        convention,
        resultAttributes ?? noAttributes,
        type,
        parameters,
        attributes,
        start,
      );
      const symbol = symbolName(name);
      if (word === "define" && symbol.startsWith("llvm.")) reader.fail("an intrinsic cannot have a body", start);
      const global = new IrFunction(symbol, upgradeDeclaration(symbol, prototype));
      global.origin = reader.origin(start, -1);
      global.alignBytes = Number(attributes.get("align") ?? 0);
      for (const modifier of [...modifiers, ...lateModifiers]) applyModifier(global, modifier);
      for (const item of trailer) if (typeof item === "function") item(global);
      // Before version 17, `#pragma clang section text` gave an attribute.
      const implicitSection = attributes.get("implicit-section-name");
      if (typeof implicitSection === "string") global.section ??= implicitSection;
      const parameterNames = parameters.map((parameter) => parameter.name);
      return { name, global, isDeclaration: word === "declare", parameterNames, end };
    },
  };
}
