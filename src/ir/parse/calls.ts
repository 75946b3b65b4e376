/** call and callbr. */
import { present } from "../../support/errors.js";
import type { Block } from "../block.js";
import { type Attributes, Flag, type Instruction, noAttributes, type Prototype, type Value } from "../instruction.js";
import type { MetadataValue } from "../metadata.js";
import { IrFunction, plainPrototype } from "../module.js";
import { metadataType, pointerType, type Type } from "../types.js";
import type { Slot } from "./attributes.js";
import { symbolName } from "./globals.js";
import { type FlagWord, flagsOf } from "./instructions.js";
import type { Reader } from "./reader.js";
import { type Name, stringText } from "./tokens.js";
import {
  isDroppedIntrinsic,
  isOldLifetimeMarker,
  upgradeDeclaration,
  upgradeExclusiveAccess,
  upgradeLabelArguments,
} from "./upgrade.js";
import { type Operand, resolve } from "./values.js";

/** Metadata is looked up only if the call is kept. */
type Argument = Slot & { readonly value: Value | (() => Value) };
type Callee = { readonly kind: "name"; readonly name: Name; readonly start: number };

function isCallee(written: Operand | Callee): written is Callee {
  return typeof written === "object" && written.kind === "name";
}

function namedCallee(reader: Reader, { name, start }: Callee, { type }: Prototype): Value {
  const known = reader.globals.get(name);
  if (known !== undefined) return known;
  const symbol = symbolName(name);
  if (!symbol.startsWith("llvm.")) reader.fail(`@${name} is not defined or declared`, start);
  const intrinsic =
    reader.module.globals.get(symbol) ??
    reader.module.add(new IrFunction(symbol, upgradeDeclaration(symbol, plainPrototype(type))));
  reader.globals.set(name, intrinsic);
  return intrinsic;
}

export function callActions(reader: Reader) {
  return {
    Callee_named: (name: Name, start: number): Callee => ({ kind: "name", name, start }),
    Bundle: (tag: string): string => tag,

    Argument_value: (type: Type, attributes: Attributes | null, operand: Operand, start: number): Argument => ({
      type,
      attributes: attributes ?? noAttributes,
      value: resolve(reader, type, operand, start),
    }),

    Argument_metadata: (node: MetadataValue): Argument => ({
      type: metadataType,
      attributes: noAttributes,
      value: () => ({ kind: "metadata", type: metadataType, text: reader.metadata.stringIn(node) }),
    }),

    Assembly(words: readonly string[], text: string, constraints: string, start: number): Operand {
      const refused = words.find((word) => word === "inteldialect" || word === "unwind");
      if (refused) reader.fail(`'${refused}' assembly is not supported`, start);
      return {
        kind: "assembly",
        type: pointerType,
        text: stringText(text),
        constraints: stringText(constraints),
        hasSideEffects: words.includes("sideeffect"),
        alignsStack: words.includes("alignstack"),
      };
    },

    /** Null for a call that is dropped. */
    Call(
      flags: readonly FlagWord[],
      convention: string | null,
      resultAttributes: Attributes | null,
      _addressSpace: null,
      type: Type,
      written: Operand | Callee,
      values: readonly Argument[],
      _dots: unknown,
      attributes: Attributes | null,
      bundles: readonly string[] | null,
      start: number,
    ): Instruction | null {
      const isNamed = isCallee(written);
      const intrinsic =
        isNamed && typeof written.name === "string" && written.name.startsWith("llvm.") ? written.name : "";
      if (intrinsic !== "" && isDroppedIntrinsic(intrinsic)) return null;
      // An assumption's bundles only add to what may be assumed.
      if (bundles?.length && intrinsic !== "llvm.assume") {
        reader.fail(`the operand bundle "${bundles[0]}" is not supported`, start);
      }
      const prototype = reader.attributes.prototype(
        convention,
        resultAttributes ?? noAttributes,
        type,
        values,
        attributes ?? noAttributes,
        start,
      );
      const operands = [
        isNamed ? namedCallee(reader, written, prototype) : resolve(reader, pointerType, written, start),
      ];
      for (let index = 0; index < values.length; index++) {
        const { value } = values[index];
        operands.push(typeof value === "function" ? value() : value);
      }
      const scope = present(reader.scope);
      const call = scope.subject.create("call", prototype.type.result, operands);
      call.flags = flagsOf(flags);
      call.detail = { kind: "call", prototype, signature: null };
      if (intrinsic === "") return call;
      if (isOldLifetimeMarker(intrinsic, prototype) && values.length === 2) scope.oldLifetimeMarkers.push(call);
      upgradeExclusiveAccess(call, intrinsic);
      return call;
    },

    Instruction_call(tail: "tail" | "musttail" | "notail" | null, call: Instruction | null): Instruction | null {
      if (call !== null && tail !== null) call.flags |= Flag[tail];
      return call;
    },

    Instruction_callbr(call: Instruction | null, next: Block, labels: readonly Block[], start: number): Instruction {
      if (call?.operands[0].kind !== "assembly") return reader.fail("callbr needs inline assembly", start);
      call.op = "callbr";
      call.targets = [next, ...labels];
      upgradeLabelArguments(call);
      return call;
    },
  };
}
