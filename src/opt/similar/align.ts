/** Needleman-Wunsch alignment with Gotoh's cost for each run of matches. Long sequences are aligned within a band. */
import { uint8s } from "../../support/slab.js";

/** With more cells than this, only those near the diagonal are filled. */
const MAX_FULL_CELLS = 40_000;
const HALF_BAND = 64;

const Step = { skipFirst: 0, skipSecond: 1, match: 2 } as const;
/** Set where the best way to match this cell also matches the one before. */
const CONTINUES = 4;

export type Match = readonly [first: number, second: number];

/** The matches, in order, with the greatest sum of `gain` less `runCost` for each run that does not start both sequences. */
export function alignSequences(
  firstLength: number,
  secondLength: number,
  gain: (first: number, second: number) => number,
  runCost: number,
): Match[] {
  const isFull = firstLength * secondLength <= MAX_FULL_CELLS;
  const width = isFull ? secondLength : Math.min(secondLength, 2 * HALF_BAND);
  const bandStart = (row: number): number =>
    Math.max(0, Math.min(secondLength - width, Math.floor((row * secondLength) / firstLength) - HALF_BAND));
  const steps = uint8s(firstLength * width);
  // By column + 1, for the row above until overwritten: the best score, and the best that ends in a match there.
  const best = new Float32Array(secondLength + 1);
  const matched = new Float32Array(secondLength + 1).fill(Number.NEGATIVE_INFINITY);
  let filled = 0;
  for (let row = 0; row < firstLength; row++) {
    const start = bandStart(row);
    for (; filled < start + width; filled++) best[filled + 1] = best[filled];
    let diagonalBest = best[start];
    let diagonalMatched = row === 0 && start === 0 ? 0 : matched[start];
    matched[start] = Number.NEGATIVE_INFINITY;
    for (let column = start; column < start + width; column++) {
      const continues = diagonalMatched >= diagonalBest - runCost;
      const score = gain(row, column) + (continues ? diagonalMatched : diagonalBest - runCost);
      const [above, left] = [best[column + 1], best[column]];
      diagonalBest = above;
      diagonalMatched = matched[column + 1];
      matched[column + 1] = score;
      best[column + 1] = Math.max(score, above, left);
      const step = score > above && score > left ? Step.match : above >= left ? Step.skipFirst : Step.skipSecond;
      steps[row * width + column - start] = step | (continues ? CONTINUES : 0);
    }
  }
  const matches: Match[] = [];
  let isInRun = false;
  for (let row = firstLength - 1, column = secondLength - 1; row >= 0 && column >= 0; ) {
    const offset = column - bandStart(row);
    const step: number = offset < 0 ? Step.skipFirst : offset >= width ? Step.skipSecond : steps[row * width + offset];
    if ((isInRun && offset >= 0 && offset < width) || (step & ~CONTINUES) === Step.match) {
      matches.push([row--, column--]);
      isInRun = (step & CONTINUES) !== 0;
    } else {
      isInRun = false;
      if ((step & ~CONTINUES) === Step.skipFirst) row--;
      else column--;
    }
  }
  return matches.reverse();
}
