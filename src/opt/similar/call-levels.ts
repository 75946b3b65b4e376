/**
 * Keeps the stack shallow. A helper or thunk that calls one of the module's functions is a new level on every path
 * through that call. A path may gain one such level, and a recursive cycle none.
 */
import type { Instruction } from "../../ir/instruction.js";
import type { IrFunction, Module } from "../../ir/module.js";
import { forEachReference } from "../../ir/references.js";
import { stronglyConnected } from "../../support/graph.js";
import { instructionsOf } from "./estimate.js";
import { HELPER_ATTRIBUTE, looksAtCaller } from "./safety.js";

/** A search that visits more functions than this assumes the worst. */
const MAX_VISITS = 2000;

class Node {
  readonly successors: Node[] = [];
  readonly predecessors: Node[] = [];
  cycle = 0;
  isRecursive = false;
  hasLevelAbove = false;
  hasLevelBelow = false;
  looksAtCaller: boolean | null = null;

  constructor(readonly index: number) {}

  link(callee: Node): void {
    if (callee.predecessors.at(-1) === this) return;
    this.successors.push(callee);
    callee.predecessors.push(this);
  }
}

function spread(start: Node, mark: "hasLevelAbove" | "hasLevelBelow"): void {
  const pending = [start];
  for (let node = pending.pop(); node !== undefined; node = pending.pop()) {
    if (node[mark]) continue;
    node[mark] = true;
    for (const next of mark === "hasLevelAbove" ? node.successors : node.predecessors) pending.push(next);
  }
}

export class CallLevels {
  /** What a call through a pointer or an alias reaches: every function whose address is taken. */
  private readonly anyone = new Node(0);
  private readonly nodes = new Map<IrFunction, Node>();

  constructor(module: Module) {
    const { nodes, anyone } = this;
    for (const subject of module.functions()) nodes.set(subject, new Node(nodes.size + 1));
    for (const owner of module.globals.values()) {
      if (owner.name.startsWith("llvm.")) continue;
      forEachReference(owner, (global, _user, isCallee) => {
        const node = !isCallee && global.kind === "function" ? nodes.get(global) : undefined;
        if (node) anyone.link(node);
      });
    }
    for (const [subject, node] of nodes) {
      for (const instruction of instructionsOf(subject)) {
        const callee = this.calleeOf(instruction);
        if (callee) node.link(callee);
      }
    }
    const all = [anyone, ...nodes.values()];
    const edges = all.map(({ successors }) => successors.map(({ index }) => index));
    for (const [cycle, members] of stronglyConnected(edges).entries()) {
      for (const node of members.map((index) => all[index])) {
        node.cycle = cycle;
        node.isRecursive = members.length > 1 || node.successors.includes(node);
      }
    }
    for (const [subject, node] of nodes) {
      if (subject.hasAttribute(HELPER_ATTRIBUTE)) for (const callee of node.successors) this.addLevel(node, callee);
    }
  }

  isRecursive(subject: IrFunction): boolean {
    return this.nodes.get(subject)?.isRecursive ?? true;
  }

  /** Whether an instruction of `caller` may move into a helper. */
  canWrap(caller: IrFunction, instruction: Instruction): boolean {
    const to = this.calleeOf(instruction);
    const from = this.nodes.get(caller);
    if (to === undefined) return true;
    if (from === undefined || from.cycle === to.cycle || from.hasLevelAbove || to.hasLevelBelow) return false;
    const [callee] = instruction.operands;
    to.looksAtCaller ??= callee.kind === "function" && looksAtCaller(callee);
    return !to.looksAtCaller;
  }

  noteWrapped(caller: IrFunction, instruction: Instruction): void {
    const [from, to] = [this.nodes.get(caller), this.calleeOf(instruction)];
    if (from && to) this.addLevel(from, to);
  }

  /** Whether its whole body may move a level down. */
  canLower(subject: IrFunction): boolean {
    const node = this.nodes.get(subject);
    return node !== undefined && !node.isRecursive && !node.hasLevelAbove && !node.hasLevelBelow;
  }

  noteLowered(subject: IrFunction): void {
    const node = this.nodes.get(subject);
    if (node) this.addLevel(node, node);
  }

  /** Whether one of them calls another, however indirectly, outside a cycle: as one function they would seem recursive. */
  wouldFormCycle(members: readonly IrFunction[]): boolean {
    const group = new Set(members.flatMap((member) => this.nodes.get(member) ?? []));
    if (new Set([...group].map(({ cycle }) => cycle)).size === 1) return false;
    const reached = new Set([...group].flatMap((node) => node.successors.filter((callee) => callee !== node)));
    const limit = MAX_VISITS + reached.size;
    for (const node of reached) {
      if (reached.size > limit) return true;
      if (group.has(node) && !node.isRecursive) return true;
      for (const callee of node.successors) reached.add(callee);
    }
    return new Set([...group].map(({ isRecursive }) => isRecursive)).size > 1;
  }

  /** They have become one function. */
  noteMerged(members: readonly IrFunction[]): void {
    const [hub, ...others] = members.flatMap((member) => this.nodes.get(member) ?? []);
    for (const node of others) {
      for (const callee of node.successors.slice()) hub.link(callee);
      node.link(hub);
    }
  }

  private addLevel(from: Node, to: Node): void {
    spread(to, "hasLevelAbove");
    spread(from, "hasLevelBelow");
  }

  /** Undefined for what is no call, or leaves the module. */
  private calleeOf({ op, operands: [callee] }: Instruction): Node | undefined {
    if (op !== "call" || callee.kind === "assembly") return undefined;
    return callee.kind === "function" ? this.nodes.get(callee) : this.anyone;
  }
}
