/** One seed's program, built by llc once and by thimble in several ways, all run under QEMU. */
import { readFileSync } from "node:fs";
import type { CompileOptions } from "../../src/driver/options.js";
import { optionalPassNames } from "../../src/driver/pass-names.js";
import { packagePath } from "../../src/support/package-files.js";
import {
  type Behaviour,
  link,
  type Machine,
  m0,
  m3,
  m4,
  m4Softfp,
  m7,
  m23,
  m33,
  runExecutable,
} from "../support/machines.js";
import { gccObject, llcObject } from "../support/peers.js";
import { thimbleObject } from "../support/programs.js";
import { tool } from "../support/tools.js";
import { Dice } from "./dice.js";
import { generateProgram, type Program } from "./program.js";

export interface Build extends CompileOptions {
  readonly isWhole: boolean;
}

export interface Trial {
  readonly seed: number;
  readonly machine: Machine;
  /** For `opt`: IR as it is at -O0, in SSA form but as written, or optimised. */
  readonly pipeline: string;
  readonly familyCount: number;
  readonly builds: readonly Build[];
}

const machines = [m0, m4, m3, m7, m0, m23, m33, m4, m0, m4Softfp];
const pipelines = [
  "default<Oz>",
  "default<Oz>",
  "default<O2>",
  "mem2reg",
  "mem2reg",
  "sroa,early-cse,simplifycfg",
  "verify",
];
const forcible = [
  "merge-functions",
  "fuse-branches",
  "predicate",
  "extract",
  "reroll",
  "outline",
  "conventions",
  "pack-tables",
  "share-costly-operations",
  "value-tables",
  "narrow-tables",
];
const RUN_MILLISECONDS = 20_000;

export function chooseTrial(seed: number): Trial {
  const dice = new Dice(~seed);
  const force = forcible.filter(() => dice.oneIn(2));
  // With a pass off, the later ones meet forms that it would have removed.
  const disable = optionalPassNames().filter(() => dice.oneIn(5));
  const isMax = dice.oneIn(8);
  const builds: Build[] = [
    { effort: isMax ? "max" : "normal", isWhole: dice.oneIn(2) },
    dice.pick(
      [{ effort: "quick" }, { functionSections: true }, { force }, { force, effort: "quick" }, { disable }].map(
        (options) => ({
          ...options,
          isWhole: dice.oneIn(2),
        }),
      ),
    ),
  ];
  return {
    seed,
    machine: machines[seed % machines.length],
    pipeline: dice.pick(pipelines),
    familyCount: isMax ? 3 : 6,
    builds,
  };
}

/** llc cannot honour `musttail` on every core. */
const peerObject = (ir: string, machine: Machine): string => llcObject(ir.replaceAll("musttail", "tail"), machine);

const harnesses = new Map<Machine, string>();

export class Experiment {
  readonly program: Program;
  /** What thimble is given. */
  ir: string;
  private companions: string[];
  private expected: Behaviour;

  constructor(
    readonly trial: Trial,
    omitted?: ReadonlySet<string>,
  ) {
    this.program = generateProgram(trial.seed, trial.familyCount, omitted);
    const words = [`-mtriple=${trial.machine.triple}`, `-passes=${trial.pipeline}`, "-S"];
    this.ir = tool("opt", words, { input: this.program.subject });
  }

  private run(object: string): Behaviour {
    const { machine } = this.trial;
    if (!harnesses.has(machine))
      harnesses.set(machine, gccObject(readFileSync(packagePath("tests/generator/harness.c"), "utf8"), machine));
    const hasForeign = /^define .*@f\d/m.test(this.program.foreign);
    this.companions ??= [harnesses.get(machine), ...(hasForeign ? [peerObject(this.program.foreign, machine)] : [])];
    return runExecutable(link([object, ...this.companions], machine), machine, RUN_MILLISECONDS);
  }

  /** @throws if llc cannot build the program, or its build does not finish. */
  expectation(): Behaviour {
    this.expected ??= this.run(peerObject(this.ir, this.trial.machine));
    if (this.expected.status !== 0) throw new Error(`llc's build exits with ${this.expected.status}`);
    return this.expected;
  }

  optionsOf({ isWhole, ...options }: Build): CompileOptions {
    return { ...options, exports: isWhole ? this.program.exports : undefined };
  }

  /** What goes wrong with a build, or null. With `compilesOnly`, nothing is run. */
  faultOf(build: Build, compilesOnly = false): string | null {
    let actual: Behaviour;
    let stage = "compiling";
    try {
      const object = thimbleObject(this.ir, this.trial.machine, this.optionsOf(build));
      if (compilesOnly) return null;
      stage = "running";
      actual = this.run(object);
    } catch (error) {
      return `${stage}: ${error.pass ?? ""} ${error.message.split("\n")[0]}`;
    }
    const lines = actual.output.split("\n");
    const first = this.expectation()
      .output.split("\n")
      .find((line, at) => line !== lines[at]);
    return first === undefined && actual.status === 0 ? null : `running: status ${actual.status}, no line '${first}'`;
  }
}
