import type { Target } from "../target/target.js";
import type { CodeItem, PlacedUnit, SourceItem } from "./program.js";

export function orderUnits(
  units: readonly PlacedUnit[],
  _expansions: ReadonlyMap<CodeItem, readonly SourceItem[]>,
  _target: Target,
): readonly PlacedUnit[] {
  return units;
}
