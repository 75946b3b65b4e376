import { optimizeToText } from "../../../src/driver/optimize.js";
import type { CompileOptions } from "../../../src/driver/options.js";
import { tool } from "../../support/tools.js";

export const passes = ["merge-functions", "fuse-branches", "extract"];

/** The module after those passes alone, which both thimble's verifier and LLVM's must accept. */
export function optimized(text: string, names: readonly string[], options: CompileOptions = {}): string {
  const result = optimizeToText([{ name: "test.ll", text }], { verify: true, ...options }, names);
  tool("opt", ["-passes=verify", "-disable-output"], { input: result });
  return result;
}

export function forced(text: string, name: string, options: CompileOptions = {}): string {
  return optimized(text, [name], { force: [name], ...options });
}

export function count(text: string, part: string): number {
  return text.split(part).length - 1;
}

/** The text of one definition, or "" if there is none. */
export function definition(text: string, name: string): string {
  return (
    text
      .split(/^(?=define )/m)
      .find((part) => /^define [^@]*@([\w.]+)\(/.exec(part)?.[1] === name)
      ?.split("\n}")[0] ?? ""
  );
}
