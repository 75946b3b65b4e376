/** Turns whatever a command throws into text for standard error and an exit status. */
import manifest from "../../package.json" with { type: "json" };
import { InputError, InternalError, type Place, UsageError } from "../support/errors.js";
import { readText } from "../support/files.js";

export const ExitStatus = { success: 0, badInput: 1, badUsage: 2, internal: 3 } as const;

const EXCERPT_COLUMNS = 160;
const unreadableSources = new Map<string, string>();

/** Keeps text that cannot be read again by its name (standard input, clang's output), to quote it in messages. */
export function rememberSource(name: string, text: string): void {
  unreadableSources.set(name, text);
}

function sourceLine({ file, line }: Place): string | undefined {
  try {
    return (unreadableSources.get(file) ?? readText(file)).split(/\r\n?|\n/, line)[line - 1];
  } catch {
    return undefined;
  }
}

/** The line, cut to a window round the column, and a caret that lines up under tabs too. */
function excerpt(place: Place): string {
  const line = place.line > 0 ? sourceLine(place)?.trimEnd() : undefined;
  if (!line) return "";
  const start = place.column < EXCERPT_COLUMNS ? 0 : place.column - EXCERPT_COLUMNS / 2;
  const opening = start > 0 ? "..." : "";
  const closing = start + EXCERPT_COLUMNS < line.length ? "..." : "";
  const shown = opening + line.slice(start, start + EXCERPT_COLUMNS).replace(/[^\P{Cc}\t]/gu, "?") + closing;
  if (place.column === 0) return `${shown}\n`;
  const indent = shown.slice(0, opening.length + place.column - 1 - start).replace(/[^\t]/g, " ");
  return `${shown}\n${indent}^\n`;
}

export function formatMessage(severity: "error" | "warning", message: string, place: Place | null): string {
  if (!place?.file) return `thimble: ${severity}: ${message}\n`;
  const position = [place.file, place.line, place.line && place.column].filter(Boolean).join(":");
  return `${position}: ${severity}: ${message}\n${excerpt(place)}`;
}

function formatInternalError(error: unknown): string {
  const { pass, functionName } = error instanceof InternalError ? error : { pass: "", functionName: "" };
  const where = (pass && ` in pass '${pass}'`) + (functionName && ` on function '${functionName}'`);
  const trace = process.env.THIMBLE_TRACE && error instanceof Error ? `${error.stack}\n` : "";
  return (
    `thimble: internal error${where}: ${error instanceof Error ? error.message : error}\n${trace}` +
    `This is a fault in thimble ${manifest.version}, not in your input. Please report it on the project's issue tracker,\n` +
    "with the input, the command line and what it prints with THIMBLE_TRACE=1 in the environment.\n"
  );
}

/** An `AggregateError` stands for several errors in one input. */
export function describeFailure(error: unknown): { readonly text: string; readonly status: number } {
  if (error instanceof AggregateError) {
    const failures = error.errors.map(describeFailure);
    return { text: failures.map(({ text }) => text).join(""), status: failures[0]?.status ?? ExitStatus.internal };
  }
  if (error instanceof InputError) {
    return { text: formatMessage("error", error.message, error.place), status: ExitStatus.badInput };
  }
  if (error instanceof UsageError) {
    return { text: formatMessage("error", error.message, null), status: ExitStatus.badUsage };
  }
  return { text: formatInternalError(error), status: ExitStatus.internal };
}
