/** Who calls whom among a module's functions in legal IR, and which of them only those calls can reach. */
import type { Instruction } from "../ir/instruction.js";
import type { Signature } from "../ir/legal.js";
import type { GlobalValue, IrFunction, Module } from "../ir/module.js";
import { forEachReference, namesInAssembly } from "../ir/references.js";
import { directCallee } from "../select/calls.js";
import { stronglyConnected } from "../support/graph.js";

export class CallNode {
  /** Its own calls, inline assembly aside. */
  readonly calls: Instruction[] = [];
  /** The direct calls to it. */
  readonly sites: { readonly caller: CallNode; readonly call: Instruction }[] = [];
  /** Its address is taken, or assembly text names it. */
  escapes = false;
  hasDynamicStack = false;
  /** Its place in `CallGraph.components`. */
  component = 0;
  /** Whether this very body is what a call to its name will run. */
  readonly isExact: boolean;

  constructor(
    readonly index: number,
    readonly subject: IrFunction,
    public legal: IrFunction,
  ) {
    const isOwn = subject.isLocal || subject.linkage === "external";
    this.isExact = isOwn && !subject.hasAttribute("naked") && !subject.hasAttribute("interrupt");
  }
}

export class CallGraph {
  readonly nodes: CallNode[];
  /**
   * Groups of nodes that may call one another in a cycle, callees first. Past the functions' own there is a node for
   * each kind of function pointer, which calls every function of that kind that escapes.
   */
  readonly components: number[][];
  /** By component. */
  readonly callees: Set<number>[];
  readonly isRecursive: boolean[];
  /** By node: whom it calls. */
  readonly edges: number[][];
  /** Callees before their callers, as far as direct cycles allow. */
  readonly order: CallNode[];
  private readonly byName: Map<string, CallNode>;
  private readonly pointers = new Map<string, number>();

  constructor(module: Module, functions: readonly (readonly [subject: IrFunction, legal: IrFunction])[]) {
    this.nodes = functions.map(([subject, legal], index) => new CallNode(index, subject, legal));
    this.byName = new Map(this.nodes.map((node) => [node.subject.name, node]));
    this.findEscapes(module);
    const count = this.nodes.length;
    this.edges = this.nodes.map(() => []);
    for (const node of this.nodes) this.findCalls(node);
    const direct = this.nodes.map(({ index }) => this.edges[index].filter((target) => target < count));
    this.order = stronglyConnected(direct).flatMap((members) => members.reverse().map((index) => this.nodes[index]));
    for (const { escapes, index, legal } of this.nodes)
      if (escapes) this.edges[this.pointerFor(legal.signature)].push(index);
    const groups = stronglyConnected(this.edges);
    const componentOf = new Int32Array(this.edges.length);
    for (const [component, members] of groups.entries()) for (const index of members) componentOf[index] = component;
    for (const node of this.nodes) node.component = componentOf[node.index];
    this.components = groups;
    this.callees = groups.map(
      (members) => new Set(members.flatMap((index) => this.edges[index].map((next) => componentOf[next]))),
    );
    this.isRecursive = this.callees.map((callees, component) => callees.delete(component));
  }

  nodeOf(global: GlobalValue | null): CallNode | undefined {
    return global === null ? undefined : this.byName.get(global.name);
  }

  /** The functions of the module that it calls directly. */
  calleesOf({ index }: CallNode): CallNode[] {
    return this.edges[index].filter((target) => target < this.nodes.length).map((target) => this.nodes[target]);
  }

  calleeOf(call: Instruction): CallNode | undefined {
    return this.nodeOf(directCallee(call.operands[0]));
  }

  private findEscapes(module: Module): void {
    for (const name of namesInAssembly(module)) {
      const node = this.byName.get(name);
      if (node) node.escapes = true;
    }
    for (const owner of module.globals.values()) {
      forEachReference(owner, (global, _user, isCallee) => {
        const node = isCallee || global.kind !== "function" ? undefined : this.nodeOf(global);
        if (node) node.escapes = true;
      });
    }
  }

  private pointerFor(signature: Signature | null): number {
    const kind =
      signature === null || signature.pushedRegisters > 0 ? "" : `${signature.parameters}:${signature.results}`;
    if (!this.pointers.has(kind)) this.pointers.set(kind, this.edges.push([]) - 1);
    return this.pointers.get(kind) as number;
  }

  private findCalls(caller: CallNode): void {
    const targets = new Set<number>();
    for (const block of caller.legal.blocks) {
      for (let call = block.first; call !== null; call = call.next) {
        caller.hasDynamicStack ||= call.op === "stackallocate";
        if (call.op !== "call" || call.operands[0].kind === "assembly") continue;
        const global = directCallee(call.operands[0]);
        const callee = this.nodeOf(global);
        caller.calls.push(call);
        callee?.sites.push({ caller, call });
        if (callee) targets.add(callee.index);
        else if (global?.kind !== "function") {
          targets
            .add(this.pointerFor(call.detail?.kind === "call" ? call.detail.signature : null))
            .add(this.pointerFor(null));
        }
      }
    }
    this.edges[caller.index] = [...targets];
  }
}
