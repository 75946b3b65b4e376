/** Figures as text, for the terminal and the page alike. */
import type { StackDepth } from "../stack/depths.js";

const MOST_CAUSES_SHOWN = 3;

export function signed(count: number): string {
  return count > 0 ? `+${count}` : `${count}`;
}

export function percent(part: number, whole: number): string {
  return `${(whole > 0 ? (100 * part) / whole : 0).toFixed(1)}%`;
}

export function depthText({ bytes, knownBytes }: StackDepth): string {
  return bytes === null ? `unbounded, ${knownBytes} known` : `${bytes}`;
}

export function pathText({ path }: StackDepth): string {
  return path.map(({ name, bytes }) => `${name} (${bytes})`).join(" > ");
}

export function causeText({ unbounded }: StackDepth): string {
  const causes = unbounded.map(({ cause, name }) => `${cause} ${cause === "undefined function" ? "" : "in "}${name}`);
  const hidden = causes.splice(MOST_CAUSES_SHOWN).length;
  return causes.join("; ") + (hidden > 0 ? `; ${hidden} more` : "");
}
