/** What joining a program into one object takes away: each file's frame sizes, and sizes by source file. */
import type { Compilation } from "../driver/compile.js";
import type { ObjectFile } from "../elf/object.js";
import { measure } from "../report/size/measure.js";
import { rowsBy } from "../report/size/report.js";
import { isFile, writeOutput } from "../support/files.js";
import type { Target } from "../target/target.js";
import type { Invocation } from "./arguments.js";
import { replaceExtension } from "./compile-step.js";
import { checkFrames, type Frame, frameLimits, framesOf, printStackUsage } from "./frames.js";
import type { Part, Plan } from "./plan.js";

/** The joined parts, compiled: to one object, or under `-flto=thin` to one each. */
export interface Program {
  readonly objects: readonly ObjectFile[];
  readonly target: Target;
  frames(): readonly Frame[];
}

export interface Outcome {
  readonly program: Program | null;
  /** The parts that stay apart, compiled again at the link step's effort. */
  readonly singles: ReadonlyMap<Part, Compilation>;
}

const isFrom = (frame: Frame, { sourcePath }: Part): boolean => frame.sourcePaths.includes(sourcePath);

/** Of what the link step has compiled. */
export function finalFrames({ participants }: Plan, { program, singles }: Outcome, invocation: Invocation): Frame[] {
  const isAsked = participants.some((cargo) => cargo.stackUsage !== null || cargo.frameLimits?.length);
  if (!isAsked && !invocation.reportsStack && frameLimits(invocation.compileFlags).length === 0) return [];
  return [
    ...(program?.frames() ?? []),
    ...[...singles].flatMap(([{ sourcePath }, single]) => framesOf(single, () => [sourcePath])),
  ];
}

/** Inlining can take a frame past its file's limit. A limit on the link line holds for the files that have none. */
export function checkFinalFrames(frames: readonly Frame[], { joined, apart }: Plan, invocation: Invocation): void {
  const parts = [...joined, ...apart.keys()];
  const general = frameLimits(invocation.compileFlags);
  const limitsOf = (frame: Frame): typeof general => {
    const { frameLimits: own = [], warnedNames = [] } = parts.find((part) => isFrom(frame, part)) ?? {};
    return warnedNames.includes(frame.name) ? [] : own.length > 0 ? [...own] : general;
  };
  checkFrames(frames, limitsOf, " in the linked program");
}

/** OUTPUT.su has every function. Tools look beside the objects, so the reports there are brought up to date too. */
export function writeStackUsage(frames: readonly Frame[], plan: Plan, outcome: Outcome, invocation: Invocation): void {
  if (!invocation.reportsStack && plan.participants.every(({ stackUsage }) => stackUsage === null)) return;
  const recompiled = [...plan.joined, ...outcome.singles.keys()];
  const markers = new Set(recompiled.map(({ marker }) => marker));
  const others = plan.participants.map(({ marker, stackUsage }) => (markers.has(marker) ? "" : (stackUsage ?? "")));
  writeOutput(`${invocation.output ?? "a.out"}.su`, printStackUsage(frames) + others.join(""));
  for (const part of recompiled.filter(({ file, stackUsage }) => !file.isArchive && stackUsage !== null)) {
    const path = replaceExtension(part.file.path, ".su");
    if (isFile(path)) writeOutput(path, printStackUsage(frames.filter((frame) => isFrom(frame, part))));
  }
}

/** A function that was inlined counts where it landed. The rows add up to the object. */
export function sizesByFile({ objects, target }: Program): string {
  const { report } = measure(
    "",
    objects.map((file) => ({ name: "", file, isLinked: false, target, sourceText: () => "" })),
  );
  const line = (flash: number | string, ram: number | string, name: string): string =>
    `${String(flash).padStart(8)}${String(ram).padStart(8)}  ${name}\n`;
  const rows = [...rowsBy(report, "file"), { ...report, name: "total of the joined files" }];
  return [line("flash", "RAM", "file"), ...rows.map((row) => line(row.flashBytes, row.ramBytes, row.name))].join("");
}
