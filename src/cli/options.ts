/** Options and argument parsers that several commands share. */
import { type Command, InvalidArgumentError, Option } from "commander";
import type { FloatAbi } from "../target/target.js";

export interface TargetFlags {
  readonly cpu?: string;
  readonly fpu?: string;
  readonly floatAbi?: FloatAbi;
}

/** For an option that takes names separated by commas, and may be repeated. */
export function collectNames(text: string, earlier: readonly string[] = []): string[] {
  return [...earlier, ...text.split(",").filter(Boolean)];
}

export function countFrom(least: number): (text: string) => number {
  return (text) => {
    if (!/^\d+$/.test(text) || Number(text) < least) {
      throw new InvalidArgumentError(`It must be a whole number, ${least} or more.`);
    }
    return Number(text);
  };
}

/** Adds the options of `TargetFlags`. */
export function addTargetOptions(command: Command): Command {
  const lowerCase = (text: string): string => text.toLowerCase();
  return command
    .option("--cpu <name>", "the processor, such as cortex-m0 (also -mcpu=)", lowerCase)
    .option("--fpu <name>", "the floating-point unit, such as fpv4-sp-d16 (also -mfpu=)", lowerCase)
    .addOption(
      new Option("--float-abi <abi>", "how floats are computed and passed (also -mfloat-abi=)").choices([
        "soft",
        "softfp",
        "hard",
      ]),
    );
}

/** Gives `-mcpu=`, `-mfpu=` and `-mfloat-abi=` their long spellings, up to a `--`. */
export function respellMachineOptions(words: readonly string[]): string[] {
  const end = words.includes("--") ? words.indexOf("--") : words.length;
  return words.map((word, at) => (at < end ? word.replace(/^-m(cpu|fpu|float-abi)=/, "--$1=") : word));
}
