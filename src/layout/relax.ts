/** Brings one section to a fixed point, where every branch, table and load reaches. */
import { InputError } from "../support/errors.js";
import { registerName } from "../target/registers.js";
import type { Addresses } from "./addresses.js";
import { removeNeedlessBranches, turnPairs } from "./branch-pairs.js";
import { resetBranches, routeBranches } from "./branches.js";
import { bindLoads, leadAllLoads, prunePools } from "./loads.js";
import { widenMarks } from "./passages.js";
import type { Row } from "./pieces.js";
import { placePools } from "./pool-sites.js";
import { type CompiledCode, Label } from "./program.js";
import { stretch } from "./source-items.js";
import { dispatcherBody, fitTables, resetTables, tablesWorthADispatcher } from "./tables.js";
import { instructionItem, type UnitBuilder } from "./unit-builder.js";

/** Only sizes given by expressions can shrink, and so go round in circles. */
const MAX_ROUNDS = 1000;
/** The first placements leave no margin, since margins cost entries. Later ones double it. */
const EXACT_PLACEMENTS = 4;
const MAX_PLACEMENTS = 24;
const MAX_MARGIN_BYTES = 256;

export function unsettled(row: Row): InputError {
  return new InputError(`the sizes in section '${row.section.name}' depend on each other and do not settle`);
}

/** Returns whether any piece changed. */
function growOnce(row: Row, addresses: Addresses): boolean {
  row.measure();
  addresses.forgetValues();
  let hasChanged = widenMarks(row, addresses);
  for (const piece of row.stretchy) if (stretch(piece, addresses)) hasChanged = true;
  if (fitTables(row)) hasChanged = true;
  return routeBranches(row) || hasChanged;
}

/** Grows pieces until all but the loads fit. Returns whether any changed. */
function growPieces(row: Row, addresses: Addresses): boolean {
  const mostRounds = MAX_ROUNDS + row.pieces.length + row.narrowUses.length;
  for (let round = 0; round < mostRounds; round++) if (!growOnce(row, addresses)) return round > 0;
  throw unsettled(row);
}

/** Returns whether anything changed. */
export function settle(row: Row, addresses: Addresses): boolean {
  const hasGrown = growPieces(row, addresses);
  for (let round = 0; ; round++) {
    const [stranded] = bindLoads(row, addresses);
    if (!stranded) return hasGrown || round > 0;
    if (round === MAX_PLACEMENTS) {
      const message = "the literal is out of reach; put '.ltorg' nearer to the load";
      throw new InputError(message, stranded.piece.provenance?.origin);
    }
    if (round === MAX_PLACEMENTS / 2) leadAllLoads(row);
    placePools(row, round < EXACT_PLACEMENTS ? 0 : Math.min(MAX_MARGIN_BYTES, 4 << (round - EXACT_PLACEMENTS)), true);
    growPieces(row, addresses);
  }
}

function shareDispatch(row: Row, units: UnitBuilder): boolean {
  const groups = tablesWorthADispatcher(row);
  for (const tables of groups) {
    const [{ register, piece }] = tables;
    const label = new Label(`__thimble_dispatch_${registerName(register)}`);
    label.type = "function";
    // A copy, since debug information tells whose a span is by its provenance.
    const provenance = piece.provenance && { ...piece.provenance };
    const items = dispatcherBody(register).map((instruction) => instructionItem(instruction, provenance));
    const dispatcher = units.addUnit({
      unit: { label, items },
      alignBytes: 2,
      hasSignificantAddress: false,
      isHot: false,
    });
    for (const table of tables) table.dispatcher = dispatcher;
  }
  return groups.length > 0;
}

function startAfresh(row: Row): void {
  resetBranches(row);
  resetTables(row);
}

/** Makes the choices that relaxation cannot undo, and places the pools. `settle` must follow. */
export function planCompiled(row: Row, code: CompiledCode, units: UnitBuilder, addresses: Addresses): void {
  const turnsBranches = code.isEnabled("turn-branches");
  units.resolve();
  removeNeedlessBranches(row, turnsBranches);
  startAfresh(row);
  // One round shows well enough which goals are far.
  growOnce(row, addresses);
  row.measure();
  const hasTurned = turnsBranches && turnPairs(row);
  const hasShared = code.isEnabled("share-dispatch") && shareDispatch(row, units);
  if (hasTurned || hasShared) startAfresh(row);
  if (row.constants.length === 0) return;
  growPieces(row, addresses);
  placePools(row, 0, false);
  if (code.isEnabled("prune-pools") && prunePools(row, addresses)) {
    for (const pool of row.pools) pool.piece.pool = null;
    growPieces(row, addresses);
    placePools(row, 0, false);
  }
}
