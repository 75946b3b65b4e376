/** Leaves out ever smaller parts of a program, for as long as a build of it still goes wrong in the same way. */
import { type Build, Experiment, type Trial } from "./trial.js";

const kindOf = (fault: string | null): string | undefined =>
  fault?.startsWith("running") ? "running" : fault?.replace(/[%@']?\w*\d\w*/g, "").slice(0, 50);

export function reduce(trial: Trial, build: Build, fault: string): Experiment {
  let omitted = new Set<string>();
  let smallest = new Experiment(trial);
  const leaveOut = (paths: readonly string[]): boolean => {
    const fewer = new Set([...omitted, ...paths]);
    const candidate = new Experiment(trial, fewer);
    try {
      if (
        candidate.ir !== smallest.ir &&
        kindOf(candidate.faultOf(build, kindOf(fault) !== "running")) !== kindOf(fault)
      )
        return false;
    } catch {
      // llc failed, so this says nothing of thimble.
      return false;
    }
    [omitted, smallest] = [fewer, candidate];
    return true;
  };
  const halve = (paths: readonly string[]): void => {
    if (paths.length === 0 || leaveOut(paths) || paths.length === 1) return;
    halve(paths.slice(paths.length >> 1));
    halve(paths.slice(0, paths.length >> 1));
  };
  for (let depth = 1; ; depth++) {
    const level = smallest.program.paths.filter((path) => path.split(".").length === depth);
    if (level.length === 0) return smallest;
    halve(level);
  }
}
