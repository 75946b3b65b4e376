/** `--stats`: what each pass did, cost and saved. */
import type { PassAccount } from "./pass-runner.js";

export interface PassStatistics {
  readonly name: string;
  readonly seconds: number;
  readonly fired: number;
  /** How much larger the output is without the pass. Null if the pass is not optional, or this was not measured. */
  readonly savedBytes: number | null;
}

/**
 * Passes feed each other, so a pass's saving shows only in the final size. `growthWithout` compiles the same input
 * again with one more pass disabled; without it, savings are not measured.
 */
export function passStatistics(
  accounts: ReadonlyMap<string, PassAccount>,
  growthWithout?: (name: string) => number,
): PassStatistics[] {
  return [...accounts].map(([name, { seconds, fired, isOptional }]) => {
    return { name, seconds, fired, savedBytes: isOptional && growthWithout ? growthWithout(name) : null };
  });
}

export function formatStatistics(passes: readonly PassStatistics[], totalBytes: number): string {
  const line = (name: string, ...cells: (string | number)[]): string =>
    `${name.padEnd(24)}${cells.map((cell) => String(cell).padStart(13)).join("")}\n`;
  const milliseconds = (seconds: number): string => (seconds * 1000).toFixed(1);
  const rows = passes.map(({ name, savedBytes, fired, seconds }) =>
    line(name, savedBytes ?? "-", fired || "-", milliseconds(seconds)),
  );
  const totalSeconds = passes.reduce((sum, { seconds }) => sum + seconds, 0);
  return `${line("pass", "bytes saved", "fired", "ms")}${rows.join("")}${totalBytes} bytes of flash in ${milliseconds(totalSeconds)} ms\n`;
}
