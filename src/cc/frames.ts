/** Frame sizes: the reports of `-fstack-usage`, and the limits of `-Wstack-usage` and `-Wframe-larger-than`. */
import { basename, resolve } from "node:path";
import type { Compilation } from "../driver/compile.js";
import { attachedNode, type DebugNode } from "../dwarf/nodes.js";
import type { IrFunction } from "../ir/module.js";
import { InputError } from "../support/errors.js";
import { ToolFailure } from "./toolchain.js";

export interface Frame {
  readonly name: string;
  /** The files that were compiled to make it; more than one if that cannot be told. */
  readonly sourcePaths: readonly string[];
  /** Where it is defined, which may be a header. The line is 0 if unknown. */
  readonly path: string;
  readonly line: number;
  readonly bytes: number;
  readonly isDynamic: boolean;
}

export interface FrameLimit {
  readonly warning: string;
  readonly bytes: number;
  readonly isError: boolean;
}

const WARNINGS = ["stack-usage", "frame-larger-than"];
const UNITS = ["", "k", "m", "g"];

function byteSize(text: string, flag: string): number {
  const match = /^(0x[\da-f]+|\d+)(?:([kmg])(i?)b)?$/i.exec(text);
  if (!match) throw new InputError(`${flag} needs a number of bytes`);
  return Number(match[1]) * (match[3] ? 1024 : 1000) ** UNITS.indexOf(match[2]?.toLowerCase() ?? "");
}

/** As in GCC, the last flag counts, and one that names the warning beats plain `-Werror`. */
export function frameLimits(flags: readonly string[]): FrameLimit[] {
  if (flags.includes("-w")) return [];
  const last = (pattern: string): RegExpExecArray | undefined =>
    flags.flatMap((flag) => [new RegExp(`^-W${pattern}$`).exec(flag) ?? undefined]).findLast(Boolean);
  return WARNINGS.flatMap((warning) => {
    const setting = last(`(?:no-${warning}=?|(?:error=)?${warning}=(.+))`);
    if (!setting?.[1]) return [];
    const severity = last(`(no-)?error=${warning}(=.*)?`) ?? last("(no-)?error");
    return { warning, bytes: byteSize(setting[1], setting[0]), isError: severity !== undefined && !severity[1] };
  });
}

function growsItsFrame({ blocks }: IrFunction): boolean {
  return blocks.some((block, at) =>
    block.instructions().some(({ op, operands }) => op === "alloca" && (at > 0 || operands[0].kind !== "integer")),
  );
}

function definingFile(subprogram: DebugNode | null | undefined, sourcePaths: readonly string[]): string {
  const file = subprogram?.get("file");
  const isHeader = file && !sourcePaths.some((path) => basename(path) === basename(file.text("filename")));
  return isHeader ? resolve(file.text("directory"), file.text("filename")) : sourcePaths.join(" or ");
}

/** Outlined code is no function, and has no frame of its own. */
export function framesOf({ module, units }: Compilation, sourceOf: (symbol: string) => readonly string[]): Frame[] {
  return units
    .filter(({ isFragment }) => !isFragment)
    .map(({ owner, stackBytes: bytes }) => {
      const subprogram = attachedNode(module.metadata, owner.origin)?.subprogram;
      const candidates = sourceOf(owner.name);
      const unitPath = subprogram?.get("unit")?.get("file")?.text("filename") ?? "";
      const sourcePaths = candidates.includes(unitPath) ? [unitPath] : candidates;
      const [path, line] = [definingFile(subprogram, sourcePaths), subprogram?.number("line") ?? 0];
      return { name: owner.name, sourcePaths, path, line, bytes, isDynamic: growsItsFrame(owner) };
    });
}

/** Reads clang's own report, which has no columns. */
export function parseStackUsage(text: string, sourcePath: string): Frame[] {
  return [...text.matchAll(/^(.*?)(?::(\d+))?:([^:\t]*)\t(\d+)\t(\w+)/gm)].map(([, path, line, name, bytes, kind]) => ({
    name,
    sourcePaths: [sourcePath],
    path: line ? path : sourcePath,
    line: Number(line ?? 0),
    bytes: Number(bytes),
    isDynamic: kind === "dynamic",
  }));
}

/** In GCC's format. IR does not give a function's column. */
export function printStackUsage(frames: readonly Frame[]): string {
  return frames
    .map(
      ({ path, line, name, bytes, isDynamic }) =>
        `${path}:${line}:0:${name}\t${bytes}\t${isDynamic ? "dynamic" : "static"}\n`,
    )
    .join("");
}

/** Reports the frames that break a limit, and returns their functions' names. `remark` follows the size. */
export function checkFrames(
  frames: readonly Frame[],
  limitsOf: (frame: Frame) => readonly FrameLimit[],
  remark = "",
): string[] {
  const breaches = frames.flatMap((frame) =>
    limitsOf(frame)
      .filter(({ warning, bytes }) => frame.bytes > bytes || (frame.isDynamic && warning === "stack-usage"))
      .map((limit) => ({ frame, limit })),
  );
  for (const { frame, limit } of breaches) {
    const place = frame.line > 0 ? `${frame.path}:${frame.line}` : frame.path;
    const size = frame.bytes > limit.bytes ? `is ${frame.bytes} bytes${remark}` : "might be unbounded";
    const [severity, flag] = limit.isError ? ["error", "-Werror="] : ["warning", "-W"];
    process.stderr.write(
      `${place}: ${severity}: the stack usage of '${frame.name}' ${size} [${flag}${limit.warning}=${limit.bytes}]\n`,
    );
  }
  if (breaches.some(({ limit }) => limit.isError)) throw new ToolFailure(1);
  return breaches.map(({ frame }) => frame.name);
}
