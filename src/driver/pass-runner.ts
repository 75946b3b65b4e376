/** The context of one compilation: answers passes' questions from the options, and keeps their accounts. */
import type { IrFunction, Module } from "../ir/module.js";
import type { Effort } from "../opt/pass.js";
import { InputError, InternalError, UsageError } from "../support/errors.js";
import type { Target } from "../target/target.js";
import { measureBytes } from "./back-end.js";
import type { BackEndContext } from "./context.js";
import type { CompileOptions } from "./options.js";

export interface PassAccount {
  /** Without the steps nested in it, but with the trial compilations that it asks for. */
  seconds: number;
  /** Transformations made. */
  fired: number;
  /** Whether anything asked if it is enabled, so that `--disable` could matter. */
  isOptional: boolean;
}

/** After selection, these take more time than `--effort quick` has for the few bytes that they save. */
// biome-ignore format: in order
const unhurriedPasses = [
  "known-values", "reuse-flags", "merge-tails", "hoist-moves", "join-accesses", "predicate", "spread-returns",
  "merge-constants", "order-functions", "turn-branches", "prune-pools",
];

/** Anything but a complaint about the input is a fault in thimble; the innermost step takes the blame. */
function blaming<T>(pass: string, subject: IrFunction | null, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof InputError || error instanceof UsageError || error instanceof AggregateError) throw error;
    const fault = error instanceof InternalError ? error : new InternalError(String(error));
    if (error instanceof Error) fault.stack = error.stack;
    fault.pass ||= pass;
    fault.functionName ||= subject?.name ?? "";
    throw fault;
  }
}

/** Times the steps of a compilation, and blames them for faults. */
export class Ledger {
  /** In order of first use. */
  readonly accounts = new Map<string, PassAccount>();
  private nestedSeconds = 0;

  account(name: string): PassAccount {
    let account = this.accounts.get(name);
    if (!account) {
      account = { seconds: 0, fired: 0, isOptional: false };
      this.accounts.set(name, account);
    }
    return account;
  }

  step<T>(name: string, subject: IrFunction | null, work: () => T): T {
    const account = this.account(name);
    const outerNestedSeconds = this.nestedSeconds;
    this.nestedSeconds = 0;
    const began = process.uptime();
    const result = blaming(name, subject, work);
    const seconds = process.uptime() - began;
    account.seconds += seconds - this.nestedSeconds;
    this.nestedSeconds = outerNestedSeconds + seconds;
    return result;
  }
}

export class PassRunner implements BackEndContext {
  readonly effort: Effort;
  readonly verifies: boolean;
  readonly functionSections: boolean;
  private readonly disabled: ReadonlySet<string>;
  private readonly forced: ReadonlySet<string>;
  private readonly printed: ReadonlySet<string>;
  private measuringDepth = 0;
  private permitCount = 0;

  constructor(
    readonly module: Module,
    readonly target: Target,
    private readonly options: CompileOptions,
    readonly ledger = new Ledger(),
  ) {
    this.effort = options.effort ?? "normal";
    this.verifies = options.verify ?? false;
    this.functionSections = options.functionSections ?? false;
    this.forced = new Set(options.force);
    const skipped = this.effort === "quick" ? unhurriedPasses.filter((name) => !this.forced.has(name)) : [];
    this.disabled = new Set([...skipped, ...(options.disable ?? [])]);
    this.printed = new Set(options.printAfter);
  }

  // These are properties, so that passes can hand them on and spread the context.
  readonly isEnabled = (name: string): boolean => {
    this.ledger.account(name).isOptional = true;
    return !this.disabled.has(name);
  };

  readonly isForced = (name: string): boolean => this.forced.has(name);

  readonly permit = (name: string, subject: IrFunction | null): boolean => {
    if (this.measuringDepth > 0) return true;
    const { bisect, log } = this.options;
    if (bisect !== undefined) {
      if (this.permitCount === bisect) return false;
      log?.(`bisect ${++this.permitCount}: ${name}${subject ? ` on ${subject.name}` : ""}\n`);
    }
    this.ledger.account(name).fired++;
    return true;
  };

  readonly measureBytes = (subject: IrFunction): number => this.quietly(() => measureBytes(subject, this));

  readonly quietly = <T>(work: () => T): T => {
    this.measuringDepth++;
    try {
      return work();
    } finally {
      this.measuringDepth--;
    }
  };

  readonly runPass = <T>(name: string, subject: IrFunction | null, work: () => T, print: () => string): T => {
    if (this.measuringDepth > 0) return blaming(name, subject, work);
    const result = this.ledger.step(name, subject, work);
    const text = this.printed.has(name) || this.printed.has("all") ? print() : "";
    if (text) this.options.log?.(`; *** after ${name}${subject ? ` on ${subject.name}` : ""} ***\n${text}\n`);
    return result;
  };
}
