/**
 * Rebuilds a local read-only table from the loads that index it. Fields that nothing loads go, the others become
 * columns as narrow as their values, and a run of equal rows at either end becomes one row behind a clamped index.
 *
 *     @t = [{1, 70}, {2, 80}, {0, 0}, ... {0, 0}];  load @t[%i].0     =>     @t = [1, 2, 0];  load @t[umin(%i, 2)]
 */
import { Builder } from "../../ir/builder.js";
import { type Constant, wordConstant } from "../../ir/constants.js";
import { isOrdered } from "../../ir/effects.js";
import { Flag, type Instruction, isLocal, type Value } from "../../ir/instruction.js";
import { constantOffsetBytes, splitAddress } from "../../ir/memory.js";
import type { GlobalVariable } from "../../ir/module.js";
import { i32, pointerType, type Type } from "../../ir/types.js";
import { present } from "../../support/errors.js";
import { eraseIfDead } from "../dead-code.js";
import type { ModulePass, PassContext } from "../pass.js";
import { sum } from "../similar/estimate.js";
import { ColumnTable, choosePacking, isTabular } from "../tables.js";
import { constantAt } from "./contents.js";
import { Survey } from "./survey.js";

/** A load from `table + index * strideBytes + offsetBytes`. */
interface Lookup {
  readonly load: Instruction;
  readonly index: Value;
  readonly strideBytes: number;
  readonly offsetBytes: number;
}

type Place = Omit<Lookup, "load" | "index"> & { readonly index: Value | null };

/** The rows that stay, and one that stands for all the others. */
interface Window {
  readonly start: number;
  readonly end: number;
  readonly filler: number;
}

/** What each load gains in code. The clamp is priced above its size, since it takes time too. */
const CLAMP_BYTES = 16;
const SUBTRACT_BYTES = 2;
const COLUMN_BYTES = 4;
const MAX_CELLS = 1 << 16;

function stepThrough(address: Instruction, from: Place): Place | null {
  const { operands, accessType } = address;
  const offsetWith = (word: number): number | null =>
    constantOffsetBytes({ accessType, operands: operands.map((each) => (isLocal(each) ? wordConstant(word) : each)) });
  const indices = operands.slice(1).filter(isLocal);
  const [offsetBytes, nextBytes] = [offsetWith(0), offsetWith(1)];
  if (offsetBytes === null || nextBytes === null) return null;
  const place = { ...from, offsetBytes: from.offsetBytes + offsetBytes };
  if (indices.length === 0) return place;
  // Without one of these flags, an index far out of range might wrap round into the table.
  const isInRange = (address.flags & (Flag.inbounds | Flag.nusw)) !== 0;
  if (indices.length > 1 || from.index !== null || indices[0].type !== i32 || !isInRange) return null;
  return { ...place, index: indices[0], strideBytes: nextBytes - offsetBytes };
}

/** Null unless every use of the table is such a load. */
function findLookups(table: GlobalVariable, survey: Survey): Lookup[] | null {
  const lookups: Lookup[] = [];
  const pending: [Instruction, Place | null][] = survey.usersOf(table).map((user) => [user, null]);
  for (const [user, known] of pending) {
    const from = known ?? { index: null, strideBytes: 0, offsetBytes: splitAddress(user.operands[0]).offsetBytes };
    if (user.op === "load" && !isOrdered(user) && from.index !== null) {
      lookups.push({ ...from, index: from.index, load: user });
      continue;
    }
    const place = user.op === "getelementptr" && user.type === pointerType ? stepThrough(user, from) : null;
    if (place === null || user.users.length === 0) return null;
    for (const next of user.users) pending.push([next, place]);
  }
  return lookups;
}

function readColumn(table: GlobalVariable, offsetBytes: number, strideBytes: number, type: Type): Constant[] | null {
  const values: Constant[] = [];
  for (let at = offsetBytes; at < table.valueType.sizeBytes; at += strideBytes) {
    const value = constantAt(present(table.initializer), at, type);
    if (value === null || !isTabular(value)) return null;
    values.push(value);
  }
  return values;
}

/** The window that leaves out most, if that is more than `leastRows`. */
function chooseWindow(columns: readonly Constant[][], leastRows: number, leastHeadRows: number): Window | null {
  const rows = [...columns[0].keys()];
  let best: Window | null = null;
  for (const filler of [rows.length - 1, 0]) {
    const differs = (row: number): boolean => columns.some((values) => values[row] !== values[filler]);
    const first = rows.findIndex(differs);
    const window = { start: first > leastHeadRows ? first : 0, end: rows.findLastIndex(differs) + 1, filler };
    if (window.end - window.start < (best ? best.end - best.start : rows.length - leastRows - 1)) best = window;
  }
  return best;
}

function rowIndex(builder: Builder, index: Value, added: number, window: Window | null): Value {
  const step = added - (window?.start ?? 0);
  const row = step === 0 ? index : builder.binary("add", index, wordConstant(step));
  if (window === null) return row;
  const count = wordConstant(window.end - window.start);
  return builder.select(builder.compare("ult", row, count), row, count);
}

function pack(table: GlobalVariable, lookups: readonly Lookup[], context: PassContext): void {
  const [{ strideBytes }] = lookups;
  const { sizeBytes } = table.valueType;
  if (sizeBytes % strideBytes !== 0 || lookups.some((lookup) => lookup.strideBytes !== strideBytes)) return;
  const rowOf = ({ offsetBytes }: Lookup): number => Math.floor(offsetBytes / strideBytes);
  const fieldOf = (lookup: Lookup): number => lookup.offsetBytes - rowOf(lookup) * strideBytes;
  const keyOf = (lookup: Lookup): string => `${fieldOf(lookup)} ${lookup.load.type.id}`;
  const fields = new Map(lookups.map((lookup) => [keyOf(lookup), lookup]));
  const rowCount = sizeBytes / strideBytes;
  if (rowCount * fields.size > MAX_CELLS) return;
  const columns = [...fields.values()].map((each) => readColumn(table, fieldOf(each), strideBytes, each.load.type));
  if (!columns.every((values) => values !== null)) return;

  const rowBytes = sum(columns, (values) => choosePacking(values, lookups.length).entryType.sizeBytes);
  const perLoad = (bytes: number): number => (bytes * lookups.length) / rowBytes;
  const isHot = lookups.some(({ load }) => load.block.parent.hasAttribute("hot"));
  const window = isHot ? null : chooseWindow(columns, perLoad(CLAMP_BYTES), perLoad(SUBTRACT_BYTES));
  const kept = columns.map((values) =>
    window ? [...values.slice(window.start, window.end), values[window.filler]] : values,
  );
  const codeBytes = (fields.size > 1 ? COLUMN_BYTES : 0) + (window ? CLAMP_BYTES : 0);
  const pays = kept[0].length * rowBytes + lookups.length * codeBytes < sizeBytes;
  // A plain array that only needs narrowing is `narrow-tables`' business.
  const isPlain = window === null && fields.size === 1 && lookups[0].load.type.sizeBytes === strideBytes;
  if (isPlain || !(pays || context.isForced(packTables.name)) || !context.permit(packTables.name, null)) return;

  const packed = new ColumnTable(lookups[0].load.block.parent, kept);
  const keys = [...fields.keys()];
  const addresses = lookups.map(({ load }) => load.operands[0]);
  for (const lookup of lookups) {
    const { load, index } = lookup;
    const builder = Builder.before(load);
    // An index may itself be one of these loads, so none is erased until all know their value.
    load.setOperand(
      0,
      packed.load(builder, keys.indexOf(keyOf(lookup)), rowIndex(builder, index, rowOf(lookup), window)),
    );
  }
  for (const { load } of lookups) load.replaceWith(load.operands[0]);
  for (const address of addresses) eraseIfDead(address);
  Object.assign(packed.variable, { name: table.name, linkage: table.linkage, origin: table.origin, section: null });
  context.module.add(packed.variable);
}

export const packTables: ModulePass = {
  name: "pack-tables",
  effort: "normal",
  run(context) {
    const survey = new Survey(context.module);
    for (const table of context.module.variables()) {
      if (!table.isConstant || !survey.seesAllUses(table) || !survey.isMovable(table)) continue;
      const lookups = findLookups(table, survey);
      if (lookups?.length) pack(table, lookups, context);
    }
  },
};
