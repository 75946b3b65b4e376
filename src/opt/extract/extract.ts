/**
 * The reverse of inlining: a region that repeats, up to its inputs and some constants, becomes one internal function.
 * A region has one entry, and may hold branches and loops. It finds what the machine outliner cannot: copies that
 * would get different registers, constants or branches. Needs ordinary IR.
 *
 *     %a = mul %x, 33; %b = xor %a, %p; ...        %b = call @helper(%x, %p)
 *     %c = mul %y, 33; %d = xor %c, %q; ...   =>   %d = call @helper(%y, %q)
 */
import type { Block } from "../../ir/block.js";
import type { Instruction } from "../../ir/instruction.js";
import { runTimeHelpers } from "../../ir/internalize.js";
import type { IrFunction } from "../../ir/module.js";
import { Dominators } from "../../support/graph.js";
import { Loops } from "../../support/loops.js";
import { uint8s } from "../../support/slab.js";
import { removeDeadCode } from "../dead-code.js";
import type { ModulePass, PassContext } from "../pass.js";
import { CallLevels } from "../similar/call-levels.js";
import { instructionsOf } from "../similar/estimate.js";
import { adoptBody, normalCopy } from "../similar/normal-form.js";
import { canBeShared, isTiedToFrame } from "../similar/operations.js";
import { canGiveCode, reachesIntoComdat } from "../similar/safety.js";
import { Scale } from "../similar/scale.js";
import { tidyControlFlow } from "../simplify-cfg.js";
import { type Choice, choose, measureSavedBytes } from "./choose.js";
import { MIN_SAVED_BYTES } from "./costs.js";
import { Region } from "./region.js";
import { apart, findRepeats, type Repeat } from "./repeats.js";
import { Freedom, Sequence } from "./sequence.js";

const NAME = "extract";
const ROUNDS = { quick: 1, normal: 1, max: 3 };
const FREEDOMS = { quick: [Freedom.loaded], normal: [Freedom.loaded], max: Object.values(Freedom) };
/** Once trials have run out, an estimate that stays above this share of the helper's size is trusted. */
const SURE_SHARE = 0.5;
const MIN_MEASURED_BYTES = 2;

function canExtract(instruction: Instruction): boolean {
  const { op, type } = instruction;
  if (op === "ret" || type.kind === "token" || isTiedToFrame(instruction)) return false;
  return canBeShared(instruction) && !reachesIntoComdat(instruction);
}

/** A function's working copy. */
interface Draft {
  readonly original: IrFunction;
  readonly hasFrameObjects: boolean;
  readonly loopBlocks: ReadonlySet<Block>;
  isChanged: boolean;
}

function draftOf(original: IrFunction, copy: IrFunction): Draft {
  const loops = new Loops(new Dominators(copy.blocks));
  const { type, parameterAttributes } = original.prototype;
  const hasFrameObjects =
    type.variadic ||
    parameterAttributes.some((attributes) => attributes.has("byval")) ||
    instructionsOf(copy).some(({ op }) => op === "alloca");
  const loopBlocks = new Set(copy.blocks.filter((block) => loops.depthOf(block) > 0));
  return { original, hasFrameObjects, loopBlocks, isChanged: false };
}

class Round {
  private readonly drafts = new Map<IrFunction, Draft>();
  private readonly sequence: Sequence;
  private readonly levels: CallLevels;
  private readonly isForced: boolean;
  /** By entry: it has moved to a helper; a helper that held it did not pay. */
  private readonly taken: Uint8Array;
  private readonly refused: Uint8Array;

  constructor(
    private readonly context: PassContext,
    private readonly scale: Scale,
  ) {
    const { module, target } = context;
    const isRunTimeHelper = runTimeHelpers(module);
    this.isForced = context.isForced(NAME);
    this.sequence = new Sequence(target);
    this.levels = new CallLevels(module);
    for (const original of module.functions()) {
      if (["hot", "nooutline"].some((name) => original.hasAttribute(name))) continue;
      if (!canGiveCode(original, isRunTimeHelper)) continue;
      const copy = normalCopy(original);
      this.drafts.set(copy, draftOf(original, copy));
      this.sequence.append(copy, (at) => canExtract(at) && this.levels.canWrap(original, at));
    }
    this.taken = uint8s(this.sequence.entries.length);
    this.refused = this.taken.slice();
  }

  /** Returns whether it extracted anything. */
  run(): boolean {
    const freedoms = FREEDOMS[this.isForced ? "max" : this.context.effort];
    const repeats = freedoms.flatMap((freedom) => findRepeats(this.sequence, freedom, this.isForced));
    // Best first. One that turns out to be worth less than it seemed goes back in line.
    const lines: Repeat[][] = [];
    const enqueue = (repeat: Repeat): void => {
      lines[rankOf(repeat.savedBytes)] ??= [];
      lines[rankOf(repeat.savedBytes)].push(repeat);
    };
    repeats.sort((first, second) => second.savedBytes - first.savedBytes).forEach(enqueue);
    for (let rank = lines.length - 1; rank >= 0; rank--) {
      for (const repeat of lines[rank] ?? []) {
        const choice = this.reconsider(repeat);
        if (choice === null) continue;
        if (this.isForced || rankOf(choice.savedBytes) >= rank) this.attempt(choice);
        else enqueue({ ...repeat, savedBytes: choice.savedBytes });
      }
    }
    return this.finish();
  }

  private draftAt({ home }: Region): Draft {
    return this.drafts.get(home) as Draft;
  }

  private reconsider({ starts, length, savedBytes }: Repeat): Choice | null {
    const { sequence, taken, levels } = this;
    const free = apart(
      starts.filter((start) => !taken.subarray(start, start + length).includes(1)),
      length,
    );
    if (free.length < 2 || free.every((start) => this.refused[start + (length >> 1)])) return null;
    if (!this.isForced && savedBytes * free.length <= MIN_SAVED_BYTES * apart(starts, length).length) return null;
    const regions = free
      .map((start) => new Region(sequence, start, length))
      .filter((region) => {
        const { original } = this.draftAt(region);
        return region.isClosed() && region.instructions.every((at) => levels.canWrap(original, at));
      });
    const alike = regions.filter((region, at) => at === 0 || region.isLike(regions[0]));
    const isInLoop = (region: Region): boolean => this.draftAt(region).loopBlocks.has(region.instructions[0].block);
    return choose(alike, this.context.target, isInLoop, this.isForced);
  }

  private pays(choice: Choice, made: IrFunction): boolean {
    const { savedBytes, bodyBytes, helper } = choice;
    if (this.isForced) return true;
    if (this.scale.canAfford(helper.regions[0].items.length))
      return measureSavedBytes(choice, made, this.scale) > MIN_MEASURED_BYTES;
    return savedBytes > 3 * MIN_SAVED_BYTES + SURE_SHARE * bodyBytes;
  }

  private attempt(choice: Choice): void {
    const { context } = this;
    const { helper } = choice;
    const made = helper.build("thimble.helper");
    if (!this.pays(choice, made)) {
      // Its slightly shorter and longer variants would fail too.
      for (const { start, items } of helper.regions) this.refused.fill(1, start, start + items.length);
      return;
    }
    if (!context.permit(NAME, this.draftAt(helper.regions[0]).original)) return;
    made.name = context.module.unusedName(made.name);
    context.module.add(made);
    for (const region of helper.regions) {
      const draft = this.draftAt(region);
      draft.isChanged = true;
      this.taken.fill(1, region.start, region.start + region.items.length);
      for (const instruction of region.instructions) this.levels.noteWrapped(draft.original, instruction);
    }
    helper.install(made, context.module, (caller) => this.drafts.get(caller)?.hasFrameObjects ?? true);
  }

  private finish(): boolean {
    const changed = [...this.drafts].filter(([, { isChanged }]) => isChanged);
    for (const [copy, { original }] of changed) {
      tidyControlFlow(copy);
      removeDeadCode(copy);
      adoptBody(original, copy);
    }
    return changed.length > 0;
  }
}

/** Savings within about 5% of each other rank alike. */
function rankOf(savedBytes: number): number {
  return Math.ceil(20 * Math.log(Math.max(1, savedBytes)));
}

export const extract: ModulePass = {
  name: NAME,
  effort: "normal",
  run(context) {
    const scale = new Scale(context);
    for (let round = 0; round < ROUNDS[context.effort] && new Round(context, scale).run(); round++);
  },
};
