import test from "ava";
import fc from "fast-check";
import { alignSequences, type Match } from "../../../src/opt/similar/align.js";
import { findComponents } from "../../../src/support/components.js";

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
  interface Node {
    index: number;
    successors: Node[];
    predecessors: Node[];
  }
  const holds = (edges: [number, number][]) => {
    const nodes = Array.from({ length: 7 }, (_, index): Node => ({ index, successors: [], predecessors: [] }));
    for (const [from, to] of edges) {
      nodes[from].successors.push(nodes[to]);
      nodes[to].predecessors.push(nodes[from]);
    }
    const reached = nodes.map((node) => new Set([node]));
    for (const set of reached) for (const node of set) for (const next of node.successors) set.add(next);
    const components = findComponents(nodes);
    const rank = nodes.map((node) => components.findIndex((members) => members.includes(node)));
    return nodes.every((a) =>
      [...reached[a.index]].every((b) =>
        reached[b.index].has(a) ? rank[a.index] === rank[b.index] : rank[a.index] < rank[b.index],
      ),
    );
  };
  t.notThrows(() => fc.assert(fc.property(fc.array(fc.tuple(fc.nat(6), fc.nat(6))), holds), { seed: 1 }));
});
