/** Which repeats of a text are worth sharing, and how, the most saving first. */
import type { Line } from "../finish/listing.js";
import type { IrFunction } from "../ir/module.js";
import { ALL_FLAGS, LINK } from "../machine/register-set.js";
import { CALL_BYTES } from "../machine/size.js";
import { Heap } from "../support/heap.js";
import { IP, LOW_REGISTERS } from "../target/registers.js";
import { Feature, has, type Target } from "../target/target.js";
import { type Shape, shapeOf } from "./fragment.js";
import type { Repeat, Text } from "./repeats.js";

/** A function's code, or a fragment's. */
export interface Body {
  /** Says where it lives. A fragment's is in no module. */
  readonly owner: IrFunction;
  lines: Line[];
  /** The section that the source names, if any: nothing is shared across its border. */
  readonly namedSection: string | null;
  /** Whether it has a section to itself, so that a call out of it may pass through a linker's veneer. */
  readonly isApart: boolean;
  /** The components of the call graph whose stack it runs on. */
  readonly components: ReadonlySet<number>;
}

/** A jump into another function is narrow only if layout can bring the two together. */
const CROSS_JUMP_BYTES = 3.5;
/** A literal in one place is more likely to share its pool entry. */
const SHARED_LITERAL_BYTES = 1.5;
const VENEER_CLOBBERS = ALL_FLAGS | (1 << IP);

interface Candidate extends Repeat {
  readonly savedBytes: number;
}

export interface Plan extends Candidate {
  readonly shape: Shape;
  /** For a tail: the site that stays, for the others to jump to. Otherwise -1. */
  readonly host: number;
  /** The low registers that a framed fragment may push and pop for alignment. */
  readonly spares: number;
}

export class Planner {
  private readonly isTaken: Uint8Array;
  private readonly queue = new Heap<Candidate>(({ savedBytes }) => savedBytes);

  /** `text` holds the lines of `bodies`. */
  constructor(
    readonly text: Text,
    private readonly bodies: readonly Body[],
    private readonly settings: { readonly target: Target; readonly functionSections: boolean },
    private readonly hasStackFor: (shape: Shape, body: Body) => boolean,
  ) {
    this.isTaken = new Uint8Array(text.lines.length);
    text.forEachRepeat((repeat) => this.offer(repeat));
  }

  get bestLeftBytes(): number {
    return this.queue.topPriority;
  }

  bodyAt(line: number): Body {
    return this.bodies[this.text.bodies[line]];
  }

  /** With a hopeful first estimate; the true one is worked out when it reaches the top. */
  offer({ starts, length }: Repeat): void {
    if (starts.length < 2 || length < 2) return;
    const bytes = this.text.bytesOf(starts[0], length);
    const savedBytes = (starts.length - 1) * (bytes * 1.2 - CROSS_JUMP_BYTES);
    if (bytes >= CALL_BYTES) this.queue.push({ starts, length, savedBytes });
  }

  forEachBest(visit: (plan: Plan) => void): void {
    const { queue } = this;
    for (let candidate = queue.pop(); candidate !== undefined; candidate = queue.pop()) {
      const plan = this.plan(candidate);
      if (plan === null || plan.savedBytes <= 0) continue;
      if (plan.savedBytes >= queue.topPriority) visit(plan);
      else queue.push({ starts: candidate.starts, length: plan.length, savedBytes: plan.savedBytes });
    }
  }

  take({ starts, length }: Repeat): void {
    for (const start of starts) this.isTaken.fill(1, start, start + length);
  }

  plan(repeat: Repeat): Plan | null {
    const { text } = this;
    const { target, functionSections } = this.settings;
    const { length } = repeat;
    const free = this.freeSites(repeat);
    const shape = free.length < 2 ? null : shapeOf(text, free[0], length, target);
    if (shape === null) return null;
    const bytes = text.bytesOf(free[0], length) + SHARED_LITERAL_BYTES * shape.literalCount;
    const isLinkFree = (start: number): boolean => (text.lines[start].liveBefore & LINK) === 0;
    if (shape.manner === "tail") {
      const jumpers = free.filter(
        (start) => !this.bodyAt(start).isApart && (isLinkFree(start) || has(target, Feature.baseline)),
      );
      const savedBytes = (jumpers.length - 1) * (bytes - CROSS_JUMP_BYTES);
      if (jumpers.length > 1)
        return { starts: jumpers, length, savedBytes, shape, host: jumpers[jumpers.length >> 1], spares: 0 };
    }
    const starts = free.filter((start) => {
      const body = this.bodyAt(start);
      const isVeneered = body.isApart || functionSections;
      return (
        isLinkFree(start) &&
        !(isVeneered && text.lines[start].liveBefore & VENEER_CLOBBERS) &&
        this.hasStackFor(shape, body)
      );
    });
    const needed = starts.reduce((live, start) => live | text.liveAfter(start, length), 0);
    const spares = LOW_REGISTERS & ~(needed & shape.written) & ~target.reservedRegisters;
    if (starts.length < 2 || (shape.pushedBytes === 8 && spares === 0)) return null;
    const savedBytes = starts.length * (bytes - CALL_BYTES) - bytes - shape.overheadBytes;
    return { starts, length, savedBytes, shape, host: -1, spares };
  }

  /** The sites that are still whole, that nothing jumps into, and that do not overlap. */
  private freeSites({ starts, length }: Repeat): number[] {
    const { isTaken, text } = this;
    const sites: number[] = [];
    let lastEnd = 0;
    for (const start of starts) {
      let isFree = start >= lastEnd && !isTaken[start];
      for (let at = start + 1; isFree && at < start + length; at++)
        isFree = !isTaken[at] && text.lastJumpers[at] < start + length;
      if (!isFree) continue;
      sites.push(start);
      lastEnd = start + length;
    }
    return sites;
  }
}
