/** Finds operations in the table and compiles each on first use. */
import { fail } from "../support/errors.js";
import { addTo } from "../support/lists.js";
import { has, type Target } from "../target/target.js";
import { Encoding } from "./encoding.js";
import type { Form } from "./instruction.js";
import type { Effects, OperationRow } from "./row.js";
import { mnemonicOf, type Operand, type Pattern, parseSyntax, type Syntax } from "./syntax.js";
import { branchRows } from "./table/branch.js";
import { coprocessorRows } from "./table/coprocessor.js";
import { dataRows } from "./table/data.js";
import { floatRows } from "./table/float.js";
import { memoryRows } from "./table/memory.js";
import { multiplyRows } from "./table/multiply.js";
import { systemRows } from "./table/system.js";

export class Operation implements Syntax, Effects {
  readonly name: string;
  readonly mnemonic: string;
  readonly dataType: string;
  readonly operands: readonly Operand[];
  readonly patterns: readonly Pattern[];
  readonly flagsRead: number;
  readonly flagsWritten: number;
  readonly flagsMaybeWritten: number;
  readonly alwaysSetsFlags: boolean;
  readonly loads: boolean;
  readonly stores: boolean;
  readonly hasSideEffects: boolean;
  readonly branches: boolean;
  /** For every CPU, in order of preference, narrow first. */
  readonly encodings: readonly Encoding[];
  /** Whether the mnemonic may take an `s`. */
  readonly takesFlagSuffix: boolean;
  /** Copied for each new instruction: an array that grows takes several times the memory. */
  readonly zeros: readonly number[];
  private readonly encodingsByFeatures = new Map<number, readonly Encoding[]>();

  constructor({ name, syntax, effects, encodings }: OperationRow) {
    const { mnemonic, dataType, operands, patterns } = parseSyntax(syntax);
    this.name = name;
    this.mnemonic = mnemonic;
    this.dataType = dataType;
    this.operands = operands;
    this.patterns = patterns;
    this.zeros = operands.map(() => 0);
    this.flagsRead = effects.flagsRead ?? 0;
    this.flagsWritten = effects.flagsWritten ?? 0;
    this.flagsMaybeWritten = effects.flagsMaybeWritten ?? 0;
    this.alwaysSetsFlags = effects.alwaysSetsFlags ?? false;
    this.loads = effects.loads ?? false;
    this.stores = effects.stores ?? false;
    this.hasSideEffects = effects.hasSideEffects ?? false;
    this.branches = effects.branches ?? false;
    this.encodings = encodings().map((row) => new Encoding(this, row));
    this.takesFlagSuffix = !this.alwaysSetsFlags && this.encodings.some((form) => form.setsFlags !== "never");
  }

  encodingsOn(target: Target): readonly Encoding[] {
    let available = this.encodingsByFeatures.get(target.features);
    if (!available) {
      available = this.encodings.filter((form) => has(target, form.needs));
      this.encodingsByFeatures.set(target.features, available);
    }
    return available;
  }
}

const groups = [dataRows, memoryRows, branchRows, multiplyRows, systemRows, floatRows, coprocessorRows];
const rowsByName = new Map<string, OperationRow>();
let groupsRead = 0;
const compiled = new Map<string, Operation>();
let namesByMnemonic: Map<string, string[]> | undefined;

/** Reads groups of the table until one has the name; with no name, reads them all. */
function findRow(name = ""): OperationRow | undefined {
  while (!rowsByName.has(name) && groupsRead < groups.length) {
    for (const row of groups[groupsRead++]()) rowsByName.set(row.name, row);
  }
  return rowsByName.get(name);
}

/** An operation's operands, syntax, effects and encodings. */
export function operandsOf(name: string): Operation {
  let operation = compiled.get(name);
  if (!operation) {
    operation = new Operation(findRow(name) ?? fail(`there is no operation '${name}'`));
    compiled.set(name, operation);
  }
  return operation;
}

/** Narrow first; empty if the target lacks the operation. */
export function formsOf(operation: string, target: Target): readonly Form[] {
  return operandsOf(operation).encodingsOn(target);
}

export function allOperations(): Operation[] {
  findRow();
  return Array.from(rowsByName.keys(), (name) => operandsOf(name));
}

/** The shapes of a lower-case mnemonic that has no `s`, condition, width or data type; empty if there is none. */
export function operationsWithMnemonic(mnemonic: string): Operation[] {
  if (!namesByMnemonic) {
    findRow();
    namesByMnemonic = new Map();
    for (const { name, syntax } of rowsByName.values()) addTo(namesByMnemonic, mnemonicOf(syntax), name);
  }
  return (namesByMnemonic.get(mnemonic) ?? []).map((name) => operandsOf(name));
}
