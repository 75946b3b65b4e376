/** The two ways of pairing the sides of a branch, from Rocha et al., "HyBF", CC 2023. */
import type { Block } from "../../ir/block.js";
import { addTo } from "../../support/lists.js";
import type { PostDominators } from "../../support/post-dominators.js";
import { alignSequences } from "../similar/align.js";
import { sum } from "../similar/estimate.js";
import { commonBytes, dissimilarity, type Fingerprint } from "../similar/fingerprint.js";
import type { Matcher, Pair } from "../similar/matcher.js";

export interface Survey {
  readonly matcher: Matcher;
  readonly postDominators: PostDominators<Block>;
  fingerprint(block: Block): Fingerprint;
}

/** Each side's first block is first. */
export type Strategy = (first: readonly Block[], second: readonly Block[], survey: Survey) => Pair[];

/** A single-entry single-exit region: its blocks in the order found, and its edges in those terms. */
interface Region {
  readonly blocks: readonly Block[];
  readonly shape: string;
}

/** The regions that every run of the side passes through, in order. */
function regionsOf(side: readonly Block[], { postDominators }: Survey): Region[] {
  const left = new Set(side);
  const regions: Region[] = [];
  for (let entry: Block | null = side[0]; entry !== null && left.delete(entry); ) {
    const exit: Block | null = postDominators.parent(entry);
    const blocks: Block[] = [entry];
    for (const block of blocks)
      for (const next of block.successors) if (next !== exit && left.delete(next)) blocks.push(next);
    const shape = blocks.map(({ successors }) => successors.map((next) => blocks.indexOf(next))).join(";");
    regions.push({ blocks, shape });
    entry = exit;
  }
  return regions;
}

/** CFM-CS: aligns the two sequences of regions, where only isomorphic ones match, and then corresponding blocks. */
export const pairRegions: Strategy = (first, second, survey) => {
  const [lefts, rights] = [regionsOf(first, survey), regionsOf(second, survey)];
  const profit = (row: number, column: number): number => {
    const [left, right] = [lefts[row], rights[column]];
    if (left.shape !== right.shape) return Number.NEGATIVE_INFINITY;
    return sum(left.blocks, (block, at) =>
      commonBytes(survey.fingerprint(block), survey.fingerprint(right.blocks[at])),
    );
  };
  return alignSequences(lefts.length, rights.length, profit, 0).flatMap(([row, column]) =>
    lefts[row].blocks.flatMap((block, at) => survey.matcher.align([block], [rights[column].blocks[at]])),
  );
};

function pairInPlace(left: Block, right: Block, matcher: Matcher): Pair[] {
  const others = matcher.entriesOf(right);
  return matcher.entriesOf(left).flatMap((entry, at) => {
    const [own, other] = [entry.instruction, others[at].instruction];
    return own !== null && other !== null && Number.isFinite(matcher.gain(entry, others[at]))
      ? [[own, other] as const]
      : [];
  });
}

/** SEME-fusion: pairs blocks of one size by their fingerprints, wherever they are, and each pair position by position. */
export const pairBlocks: Strategy = (first, second, survey) => {
  const { matcher } = survey;
  const bySize = new Map<number, Block[]>();
  for (const block of second) addTo(bySize, matcher.entriesOf(block).length, block);
  const groups: Pair[][] = [];
  for (const block of first) {
    const others = bySize.get(matcher.entriesOf(block).length) ?? [];
    if (others.length === 0) continue;
    const distances = others.map((other) => dissimilarity(survey.fingerprint(block), survey.fingerprint(other)));
    const nearest = distances.indexOf(Math.min(...distances));
    const pairs = pairInPlace(block, others[nearest], matcher);
    if (2 * pairs.length < matcher.entriesOf(block).length) continue;
    groups.push(pairs);
    others.splice(nearest, 1);
  }
  // What a pair of blocks saves depends on which of its neighbours are paired too.
  let kept = groups;
  let savedBytes = matcher.savedBytes(kept.flat());
  for (const group of groups) {
    const rest = kept.filter((other) => other !== group);
    const bytes = matcher.savedBytes(rest.flat());
    if (bytes > savedBytes && rest.length > 0) [kept, savedBytes] = [rest, bytes];
  }
  return kept.flat();
};
