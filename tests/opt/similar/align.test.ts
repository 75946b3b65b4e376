import test from "ava";
import fc from "fast-check";
import { alignSequences, type Match } from "../../../src/opt/similar/align.js";
import { stronglyConnected } from "../../../src/support/graph.js";

const RUN_COST = 3;
const gainOf = (first: number[], second: number[]) => (row: number, column: number) =>
  first[row] === second[column] ? first[row] : Number.NEGATIVE_INFINITY;

function score(matches: Match[], gain: (row: number, column: number) => number): number {
  return matches.reduce((total, [row, column], at) => {
    const [lastRow, lastColumn] = matches[at - 1] ?? [-1, -1];
    return total + gain(row, column) - (row === lastRow + 1 && column === lastColumn + 1 ? 0 : RUN_COST);
  }, 0);
}

function everyAlignment(rows: number, columns: number, sofar: Match[] = []): Match[][] {
  const [lastRow, lastColumn] = sofar.at(-1) ?? [-1, -1];
  const all = [sofar];
  for (let row = lastRow + 1; row < rows; row++) {
    for (let column = lastColumn + 1; column < columns; column++) {
      all.push(...everyAlignment(rows, columns, [...sofar, [row, column]]));
    }
  }
  return all;
}

test("no alignment scores more than the one found", (t) => {
  const letters = fc.array(fc.integer({ min: 1, max: 4 }), { maxLength: 6 });
  const isBest = (first: number[], second: number[]) => {
    const gain = gainOf(first, second);
    const best = Math.max(...everyAlignment(first.length, second.length).map((each) => score(each, gain)));
    return score(alignSequences(first.length, second.length, gain, RUN_COST), gain) === best;
  };
  t.notThrows(() => fc.assert(fc.property(letters, letters, isBest), { seed: 1 }));
});

test("long sequences align within a band, across insertions", (t) => {
  const first = Array.from({ length: 3000 }, (_, at) => 10 + at);
  const second = first.flatMap((letter, at) => (at % 500 === 7 ? [letter, ...new Array(30).fill(1)] : [letter]));
  let cells = 0;
  const gain = (row: number, column: number) => {
    cells++;
    return gainOf(first, second)(row, column);
  };
  const matches = alignSequences(first.length, second.length, gain, RUN_COST);
  t.deepEqual(
    matches.map(([, column]) => second[column]),
    first,
  );
  t.true(cells < 200 * first.length);
});

test("two nodes share a component exactly when each reaches the other", (t) => {
  const holds = (edges: number[][]) => {
    const reached = edges.map((_, node) => new Set([node]));
    for (const set of reached) for (const node of set) for (const next of edges[node]) set.add(next);
    const components = stronglyConnected(edges);
    const rank = edges.map((_, node) => components.findIndex((members) => members.includes(node)));
    return reached.every((set, a) =>
      [...set].every((b) => (reached[b].has(a) ? rank[a] === rank[b] : rank[a] > rank[b])),
    );
  };
  const graphs = fc.array(fc.array(fc.nat(6), { maxLength: 2 }), { minLength: 7, maxLength: 7 });
  t.notThrows(() => fc.assert(fc.property(graphs, holds), { seed: 1 }));
});
