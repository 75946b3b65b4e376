/** Where the source's global variables have ended up. One that no longer lies as its type says gets no location. */
import type { ObjectSymbol } from "../elf/object.js";
import type { Origin } from "../ir/instruction.js";
import type { GlobalValue, GlobalVariable, Module } from "../ir/module.js";
import type { Type } from "../ir/types.js";
import type { Label } from "../layout/program.js";
import { encodeLeb128 } from "../support/leb128.js";
import { addTo } from "../support/lists.js";
import type { Declarations } from "./declarations.js";
import { Attribute, type LocationExpression } from "./entries.js";
import { attachedNode, type DebugNode, integerIn } from "./nodes.js";

const ADDRESS = 0x03;
const PIECE = 0x93;
/** What LLVM uses for a variable that it has made a constant or a flag. Their operands are unsigned. */
// biome-ignore format: a table
const operations = new Map(Object.entries({
  DW_OP_deref: 0x06, DW_OP_constu: 0x10, DW_OP_minus: 0x1c, DW_OP_mul: 0x1e, DW_OP_plus: 0x22, DW_OP_plus_uconst: 0x23,
  DW_OP_deref_size: 0x94, DW_OP_stack_value: 0x9f,
}));

/** A variable as it was before any pass. */
interface Original {
  readonly variable: GlobalVariable;
  readonly name: string;
  readonly valueType: Type;
}

/** A part of a variable, or all of it if `sizeBytes` is 0. */
interface Piece {
  readonly offsetBytes: number;
  readonly sizeBytes: number;
  readonly location: LocationExpression;
}

export type Originals = ReadonlyMap<Origin, Original>;

export function noteVariables(module: Module): Originals {
  const described = module.variables().filter(({ origin }) => origin.debugNode >= 0);
  return new Map(
    described.map((each) => [each.origin, { variable: each, name: each.name, valueType: each.valueType }]),
  );
}

/** An anchor's member is an alias of the same type, and a field that has been split off is named after its offset. */
function pieceIn(global: GlobalValue, { variable, name, valueType }: Original, address: Label): Piece[] {
  if (global.kind === "function" || global.threadLocal) return [];
  const location = [ADDRESS, address];
  if (global.valueType === valueType && (global === variable || global.kind === "alias"))
    return [{ offsetBytes: 0, sizeBytes: 0, location }];
  if (!global.name.startsWith(`${name}.`)) return [];
  const offsetBytes = Number.parseInt(global.name.slice(name.length + 1), 10);
  return offsetBytes >= 0 ? [{ offsetBytes, sizeBytes: global.valueType.sizeBytes, location }] : [];
}

/** Applies a DIExpression to the pieces of the IR variable that it is attached to, if there is one. */
function applyExpression(words: readonly string[], stored: readonly Piece[]): Piece[] {
  const isFragment = words.at(-3) === "DW_OP_LLVM_fragment";
  const [offsetBytes, sizeBytes] = isFragment ? words.slice(-2).map((bits) => Number(bits) / 8) : [0, 0];
  const steps = isFragment ? words.slice(0, -3) : words;
  const isKnown = steps.every((word) => operations.has(word) || integerIn(word) !== null);
  if (!isKnown || !Number.isInteger(offsetBytes) || !Number.isInteger(sizeBytes)) return [];
  const bytes = steps.flatMap((word) => operations.get(word) ?? encodeLeb128(BigInt.asUintN(64, BigInt(word)), false));
  // DWARF computes in 32 bits here.
  if (steps[0] === "DW_OP_constu")
    return sizeBytes > 0 && sizeBytes <= 4 ? [{ offsetBytes, sizeBytes, location: bytes }] : [];
  return stored
    .filter((piece) => piece.sizeBytes === 0 || steps.length === 0)
    .map((piece) => ({
      offsetBytes: offsetBytes + piece.offsetBytes,
      sizeBytes: piece.sizeBytes || sizeBytes,
      location: [...piece.location, ...bytes],
    }));
}

function joinPieces(pieces: readonly Piece[], totalBytes: number): LocationExpression {
  const whole = pieces.find(({ sizeBytes }) => sizeBytes === 0);
  if (whole) return whole.location;
  const pieceOf = (sizeBytes: number): number[] =>
    sizeBytes > 0 ? [PIECE, ...encodeLeb128(BigInt(sizeBytes), false)] : [];
  let endBytes = 0;
  const parts = pieces
    .toSorted((left, right) => left.offsetBytes - right.offsetBytes)
    .flatMap(({ offsetBytes, sizeBytes, location }) => {
      const gapBytes = offsetBytes - endBytes;
      if (gapBytes < 0) return [];
      endBytes = offsetBytes + sizeBytes;
      return [...pieceOf(gapBytes), ...location, ...pieceOf(sizeBytes)];
    });
  return [...parts, ...pieceOf(totalBytes - endBytes)];
}

function sizeBytesOf(variable: DebugNode): number {
  const types = variable.get("type")?.chain("baseType") ?? [];
  return Math.ceil((types.find((type) => type.number("size") > 0)?.number("size") ?? 0) / 8);
}

const symbolNameOf = (variable: DebugNode): string => variable.text("linkageName") || variable.text("name");

export class Variables {
  /** By DIGlobalVariableExpression. */
  private readonly stored = new Map<DebugNode | null, Piece[]>();
  /** By DIGlobalVariable. When LLVM splits or shrinks a variable, its unit does not list the new expressions. */
  private readonly attached = new Map<DebugNode | null, DebugNode[]>();
  private readonly originalNames: ReadonlySet<string>;

  constructor(
    private readonly module: Module,
    originals: Originals,
    symbols: readonly ObjectSymbol[],
    labelOf: (symbol: ObjectSymbol) => Label,
  ) {
    const defined = symbols.filter(({ section, type }) => section !== "undefined" && type !== "file");
    const byName = new Map(defined.map((symbol) => [symbol.name, symbol]));
    this.originalNames = new Set(Array.from(originals.values(), ({ name }) => name));
    for (const origin of originals.keys()) {
      const expression = attachedNode(module.metadata, origin);
      this.stored.set(expression, []);
      if (expression) addTo(this.attached, expression.get("var"), expression);
    }
    for (const global of module.globals.values()) {
      const [original, symbol] = [originals.get(global.origin), byName.get(global.name)];
      if (!original || !symbol) continue;
      this.stored
        .get(attachedNode(module.metadata, global.origin))
        ?.push(...pieceIn(global, original, labelOf(symbol)));
    }
  }

  describe(unit: DebugNode, declarations: Declarations): void {
    const expressions = new Map<DebugNode, DebugNode[]>();
    for (const expression of unit.list("globals")) {
      const variable = expression.get("var");
      // String literals have no name.
      if (variable?.text("name") && !this.isOverridden(variable, expression)) addTo(expressions, variable, expression);
    }
    for (const [variable, listed] of expressions) {
      const parts = [...new Set([...listed, ...(this.attached.get(variable) ?? [])])];
      const entry = declarations.entryOf(variable);
      const wordsOf = (part: DebugNode): string[] => part.get("expr")?.words ?? [];
      const pieces = parts.flatMap((part) => applyExpression(wordsOf(part), this.stored.get(part) ?? []));
      const [first, value = "", ...rest] = wordsOf(parts[0]);
      if (pieces.length > 0) entry.set(Attribute.location, { expression: joinPieces(pieces, sizeBytesOf(variable)) });
      else if (first === "DW_OP_constu" && rest.join() === "DW_OP_stack_value")
        entry.set(Attribute.constantValue, integerIn(value));
      // gdb looks for an external variable with no location among the symbols, and finds none or a repacked one.
      const canBeFound = pieces.length > 0 || this.isFoundByName(variable);
      entry.set(Attribute.external, variable.text("isLocal") === "false" && canBeFound);
    }
  }

  private isFoundByName(variable: DebugNode): boolean {
    const global = this.module.globals.get(symbolNameOf(variable));
    return global !== undefined && (!global.isLocal || (global.kind === "variable" && Boolean(global.threadLocal)));
  }

  /** A weak or inline variable that lost to another file's must not hide that one. */
  private isOverridden(variable: DebugNode, expression: DebugNode): boolean {
    const name = symbolNameOf(variable);
    const hasRival = this.originalNames.has(name) || this.module.globals.has(name);
    return variable.text("isLocal") === "false" && !this.stored.has(expression) && hasRival;
  }
}
