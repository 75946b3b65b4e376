/** Compiles a module's functions callees first, so that each call is made under its callee's true convention. */
import type { FinishedFunction } from "../finish/finish.js";
import type { IrFunction } from "../ir/module.js";
import { namedSectionOfFunction } from "../layout/sections.js";
import {
  ARGUMENT_REGISTERS,
  type Convention,
  type ConventionLookup,
  coreRegistersAmong,
  FRAME_POINTER,
  standardConvention,
} from "../machine/convention.js";
import { floatUnits } from "../machine/register-set.js";
import type { Lifetimes } from "../regalloc/variables.js";
import type { CallGraph, CallNode } from "../share/call-graph.js";
import { CONVENTIONS_PASS, ConventionSearch, type Measured } from "../share/conventions.js";
import { compactConvention, isPrivate, isSameSignature } from "../share/privacy.js";
import { rebind } from "../share/rebind.js";
import { StackAccount } from "../share/stack-account.js";
import type { StackBudget } from "../share/stack-budget.js";
import { measureTraffic } from "../share/traffic.js";
import { present } from "../support/errors.js";
import { IP, LOW_REGISTERS, S0 } from "../target/registers.js";
import { Feature, has } from "../target/target.js";
import { compileSelected, type Purpose, selectFunction } from "./compile-function.js";
import type { BackEndContext } from "./context.js";

/** Whether the function has a section of its own. */
export function isApart(subject: IrFunction, { functionSections }: BackEndContext): boolean {
  return subject.comdat !== null || (functionSections && namedSectionOfFunction(subject) === null);
}

export interface CompiledModule {
  /** By node. */
  readonly functions: readonly FinishedFunction[];
  /** What is left for outlining. */
  readonly budget: StackBudget;
}

/** After this many attempts to mend a stack that has grown too much, every convention goes back. */
const MAX_MENDS = 6;

function keyOf({ parameters, results, clobbers, floatClobbers, needsAlignedStack, testsResult }: Convention): string {
  return `${parameters}:${results}:${clobbers}:${floatClobbers}:${needsAlignedStack}:${testsResult}`;
}

class ModuleCompiler {
  private readonly isEnabled: boolean;
  /** The low registers that parameters may take. */
  private readonly usable: number;
  private readonly privacy: boolean[];
  /** By node: AAPCS, compacted where that is allowed. */
  private readonly first: Convention[];
  /** By node; kept only while it may be compiled again. */
  private readonly selected: Lifetimes[] = [];
  private readonly lookup: ConventionLookup;
  private readonly searches: boolean;
  /** By node: its last compilation, and everything that it depended on. */
  private readonly latest: ({ key: string; compiled: FinishedFunction } | undefined)[] = [];

  constructor(
    private readonly graph: CallGraph,
    private readonly context: BackEndContext,
  ) {
    const { nodes } = graph;
    this.isEnabled = context.isEnabled(CONVENTIONS_PASS) && context.permit(CONVENTIONS_PASS, null);
    const hasFramePointers = nodes.some(({ hasDynamicStack }) => hasDynamicStack);
    this.usable = LOW_REGISTERS & ~context.target.reservedRegisters & ~(hasFramePointers ? 1 << FRAME_POINTER : 0);
    this.privacy = nodes.map((node) => this.isEnabled && isPrivate(node));
    this.first = nodes.map((node) => ({
      ...(this.privacy[node.index]
        ? compactConvention(node, this.usable)
        : standardConvention(present(node.legal.signature))),
      isOpen: true,
    }));
    this.lookup = (call, signature) => {
      const callee = graph.calleeOf(call);
      const isKnown = callee?.isExact && isSameSignature(signature, present(callee.legal.signature));
      return isKnown ? this.first[callee.index] : standardConvention(signature);
    };
    this.searches = this.isEnabled && nodes.some(({ sites }) => sites.length > 0);
  }

  run(): CompiledModule {
    const { graph, context, first, searches } = this;
    const baseline = this.compileAll(first, searches ? "survey" : "final");
    const baseBytes = baseline.map(({ frame }) => frame.stackBytes);
    const accountOf = (growths: readonly number[]): StackAccount => new StackAccount(graph, baseBytes, growths);
    const unchanged = accountOf(baseBytes.map(() => 0));
    if (!searches) return { functions: baseline, budget: unchanged.budget() };
    let promises = context.runPass(
      CONVENTIONS_PASS,
      null,
      () => this.choose(baseline, unchanged.budget()),
      () => "",
    );
    for (let mends = 0; ; mends++) {
      const functions = this.compileAll(promises, "final");
      const isMoved = ({ index }: CallNode): boolean => keyOf(promises[index]) !== keyOf(first[index]);
      const account = accountOf(
        graph.nodes.map((node) => {
          const growthBytes = functions[node.index].frame.stackBytes - baseBytes[node.index];
          return growthBytes > 0 && ![node, ...graph.calleesOf(node)].some(isMoved) ? 0 : growthBytes;
        }),
      );
      const culprits = account.culprits();
      if (culprits.length === 0) return { functions, budget: account.budget() };
      promises = mends < MAX_MENDS ? promises.slice() : first;
      for (const culprit of culprits) {
        // The least used convention that may be to blame goes back first.
        const isCostly = ({ index }: CallNode): boolean =>
          promises[index].parameters.some(
            (at, position) =>
              at >= 4 && at !== first[index].parameters[position] && !promises[culprit.index].parameters.includes(at),
          );
        const suspects = [culprit, ...graph.calleesOf(culprit)]
          .filter(isMoved)
          .sort((a, b) => a.sites.length - b.sites.length);
        const likely = suspects.filter((node) => node === culprit || isCostly(node));
        for (const { index } of likely.length > 0 ? likely.slice(0, mends + 1) : suspects)
          promises[index] = first[index];
      }
    }
  }

  private choose(baseline: readonly FinishedFunction[], budget: StackBudget): Convention[] {
    const { graph } = this;
    const rank = new Map(graph.order.map((node, position) => [node, position]));
    const measured = graph.nodes.map((node): Measured => {
      const { frame } = baseline[node.index];
      const isKnownLate = node.sites.some(({ caller }) => present(rank.get(caller)) <= present(rank.get(node)));
      const convention = this.first[node.index];
      return {
        convention,
        traffic: measureTraffic(this.selected[node.index], node, graph),
        clobbers: isKnownLate ? convention.clobbers : frame.clobbers,
        pushes: frame.savedRegisters !== 0 || !frame.returns,
        isPrivate: this.privacy[node.index] && (convention.clobbers & LOW_REGISTERS) === ARGUMENT_REGISTERS,
      };
    });
    const search = new ConventionSearch(graph, measured, this.usable, budget);
    search.run();
    return graph.nodes.map((node) => search.conventionOf(node, !has(this.context.target, Feature.baseline)));
  }

  /** `promises` say, by node, what each function may do. */
  private compileAll(promises: readonly Convention[], purpose: Purpose): FinishedFunction[] {
    const { graph, context } = this;
    const done: FinishedFunction[] = new Array(graph.nodes.length);
    for (const node of graph.order) {
      const known = new Map(
        graph
          .calleesOf(node)
          .map((callee) => [callee, this.conventionBetween(node, callee, promises[callee.index], done[callee.index])]),
      );
      const key = `${purpose} ${[promises[node.index], ...known.values()].map(keyOf).join(" ")}`;
      if (this.latest[node.index]?.key !== key) {
        const selected =
          this.selected[node.index] ?? selectFunction(node.legal, context, this.first[node.index], this.lookup);
        if (this.searches) this.selected[node.index] = selected;
        rebind(selected.numbering, promises[node.index], (callee) => known.get(present(graph.nodeOf(callee))));
        this.latest[node.index] = { key, compiled: compileSelected(selected, context, purpose) };
      }
      done[node.index] = present(this.latest[node.index]).compiled;
    }
    return done;
  }

  /** The promise, narrowed to what the callee really does if it is compiled already. */
  private conventionBetween(
    { subject: caller }: CallNode,
    { subject }: CallNode,
    promise: Convention,
    compiled: FinishedFunction | undefined,
  ): Convention {
    if (compiled === undefined || !this.isEnabled) return promise;
    const { clobbers, floatClobbers, needsAlignedStack } = compiled.frame;
    const mayBeVeneered =
      isApart(caller, this.context) ||
      isApart(subject, this.context) ||
      namedSectionOfFunction(caller) !== namedSectionOfFunction(subject);
    const floatResults = promise.results.reduce(
      (set, location) => (location >= S0 ? set | floatUnits(location) : set),
      0,
    );
    return {
      ...promise,
      clobbers: clobbers | coreRegistersAmong(promise.results) | (mayBeVeneered ? 1 << IP : 0),
      floatClobbers: floatClobbers | floatResults,
      needsAlignedStack,
    };
  }
}

export function compileModule(graph: CallGraph, context: BackEndContext): CompiledModule {
  return new ModuleCompiler(graph, context).run();
}
