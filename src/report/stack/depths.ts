/** The worst-case stack depth of each entry point, from the frames and calls that following the code has found. */
import type { ElfFile } from "../../elf/read.js";
import { InputError } from "../../support/errors.js";
import { stronglyConnected } from "../../support/graph.js";
import { AddressSpace } from "../size/address-space.js";
import type { Measurement } from "../size/measure.js";
import { demangle, isCalled, isOutlined } from "../size/names.js";
import { compareText } from "../size/report.js";
import { type Call, Explorer, type Obstruction, type Routine, type Site } from "./routines.js";

export interface StackDepth {
  readonly name: string;
  /** Null if there is no bound. */
  readonly bytes: number | null;
  /** The depth of `path`, whether or not something can go deeper. */
  readonly knownBytes: number;
  /** From the entry point down, with what each function has on the stack. */
  readonly path: readonly { readonly name: string; readonly bytes: number }[];
  /** Why there is no bound. */
  readonly unbounded: readonly Obstruction[];
}

interface Worst {
  readonly bytes: number;
  readonly routine: Routine;
  readonly site: Site;
  readonly below: Worst | null;
}

/** By routine. Notes recursion on the way; a cycle is counted without going round it. */
function worstPaths(explorer: Explorer): Worst[] {
  const routines = [...explorer.routines.values()];
  const callsOf = (index: number): Call[] => [...routines[index].calls.values()];
  const worst: Worst[] = new Array(routines.length);
  for (const component of stronglyConnected(routines.map((_, at) => callsOf(at).map(({ callee }) => callee.index)))) {
    const members = new Set(component);
    let isRecursive = false;
    for (const index of component.toReversed()) {
      const routine = routines[index];
      let best: Worst = { bytes: routine.deepest.depthBytes, routine, site: routine.deepest, below: null };
      for (const call of callsOf(index)) {
        const below: Worst | undefined = worst[call.callee.index];
        const bytes = call.depthBytes + (below?.bytes ?? 0);
        if (below && bytes > best.bytes) best = { bytes, routine, site: call, below };
        if (!members.has(call.callee.index) || call.depthBytes === 0) continue;
        isRecursive = true;
        explorer.obstruct(routine, "recursion", explorer.nameAt(routine.address));
      }
      worst[index] = best;
    }
    if (isRecursive) continue;
    // A cycle that pushes nothing has a bound, which is that of its deepest member.
    const below = component
      .map((index) => worst[index])
      .reduce((most, each) => (each.bytes > most.bytes ? each : most));
    for (const routine of component.map((index) => routines[index])) {
      const site = { address: routine.address, depthBytes: 0 };
      if (worst[routine.index].bytes < below.bytes) worst[routine.index] = { bytes: below.bytes, routine, site, below };
    }
  }
  return worst;
}

function obstructionsBelow(root: Routine): Obstruction[] {
  const found = new Map<string, Obstruction>();
  const reachable = new Set([root]);
  for (const { obstructions, calls } of reachable) {
    for (const [key, obstruction] of obstructions) found.set(key, obstruction);
    for (const { callee } of calls.values()) reachable.add(callee);
  }
  return [...found.values()].map(({ cause, name }) => ({ cause, name: demangle(name) }));
}

function pathOf(explorer: Explorer, worst: Worst): StackDepth["path"] {
  const path: StackDepth["path"][number][] = [];
  for (let step: Worst | null = worst; step; step = step.below) {
    const [name, holder] = [step.routine.address, step.site.address].map((address) => explorer.nameAt(address));
    const isTailCall = holder !== name && explorer.space.runAt(step.site.address)?.row.kind === "function";
    if (isTailCall) path.push({ name, bytes: 0 });
    path.push({ name: isTailCall ? holder : name, bytes: step.site.depthBytes });
  }
  return path;
}

/** Where functions start, and which of those the outside is known to enter. */
function functionsIn(space: AddressSpace): { starts: Set<number>; exported: Set<number> } {
  const [starts, exported] = [new Set<number>(), new Set<number>()];
  for (const { start, map, cuts, subject } of space.regions) {
    const { entryAddress = 0 } = subject.file as Partial<ElfFile>;
    const entry = entryAddress - (entryAddress & 1);
    if (subject.isLinked && entryAddress > 0 && cuts?.readings[entry - start]) exported.add(entry);
    for (const [offset, symbols] of map.symbols) {
      const functions = symbols.filter(
        ({ type, binding }) => type === "function" || (type === "none" && binding !== "local"),
      );
      if (functions.length === 0 || !cuts?.readings[offset]) continue;
      starts.add(start + offset);
      if (functions.some(({ name, binding }) => (subject.isLinked ? name === "main" : binding !== "local")))
        exported.add(start + offset);
    }
  }
  return { starts: new Set([...starts, ...exported]), exported };
}

function startsNamed(space: AddressSpace, starts: ReadonlySet<number>, name: string): number[] {
  const found = [...starts].filter((address) => {
    const region = space.regionAt(address);
    return region?.map.symbolsAt(address - region.start).some((symbol) => isCalled(symbol.name, name));
  });
  if (found.length === 0) throw new InputError(`there is no function '${name}'`);
  return found;
}

/**
 * Deepest first. Without `names`, the entry points are the file's entry, `main`, an object's global functions, and the
 * functions that no code calls directly, such as interrupt handlers.
 */
export function stackDepths(measurement: Measurement, names?: readonly string[]): StackDepth[] {
  const space = new AddressSpace(measurement);
  const { starts, exported } = functionsIn(space);
  const explorer = new Explorer(space, starts);
  const wanted = names?.flatMap((name) => startsNamed(space, starts, name)) ?? [...starts];
  const roots = wanted
    .filter((address) => names || !isOutlined(explorer.nameAt(address)))
    .map((address) => explorer.explore(address));
  const worst = worstPaths(explorer);
  return roots
    .filter(({ address }) => names || exported.has(address) || !explorer.reached.has(address))
    .map((root): StackDepth => {
      const unbounded = obstructionsBelow(root);
      const knownBytes = worst[root.index].bytes;
      const path = pathOf(explorer, worst[root.index]);
      return { name: path[0].name, bytes: unbounded.length > 0 ? null : knownBytes, knownBytes, path, unbounded };
    })
    .sort((first, second) => second.knownBytes - first.knownBytes || compareText(first.name, second.name));
}
