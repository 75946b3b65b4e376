/** The call frames of compiled code. Where the way back is not known they say so, and a backtrace ends there. */
import { decode, readInstruction } from "../isa/decode.js";
import type { Instruction } from "../isa/instruction.js";
import type { CodeItem } from "../layout/program.js";
import { FRAME_POINTER } from "../machine/convention.js";
import { present } from "../support/errors.js";
import { LR, S0, SP } from "../target/registers.js";
import type { Target } from "../target/target.js";
import { dwarfRegister, type Frame, frameRules } from "./call-frames.js";
import { followFrames, LINK } from "./follow-frames.js";
import { describedRegisters, type FrameState } from "./frame-state.js";
import type { DebugSections, DescribedUnit, PlacedCode, PlacedItem } from "./placed-code.js";

/** The stub that aligns an interrupt's stack keeps the old sp in r4. */
const BASES = [SP, FRAME_POINTER, 4];

function ruleFor(register: number, state: FrameState): number[] {
  const number = dwarfRegister(register);
  const slot = state.slotOf(register);
  const holder = register >= S0 ? register : state.holderOf(register);
  // A register that was pushed only to make room is intact, while its slot is not.
  const isIntact = holder === register && register < LR;
  if (slot !== undefined && !isIntact) return frameRules.savedAt(number, slot);
  if (holder === register) return frameRules.restored(number);
  return holder < 0 ? frameRules.lost(number) : frameRules.savedIn(number, holder);
}

/** The CFA's rule, and then each described register's. */
function rulesOf(state: FrameState | undefined): number[][] {
  for (const base of BASES) {
    const offsetBytes = state?.stackOffset(base) ?? null;
    if (!state || offsetBytes === null) continue;
    return [frameRules.cfa(base, 0 - offsetBytes), ...describedRegisters.map((register) => ruleFor(register, state))];
  }
  return [frameRules.cfa(SP, 0), ...describedRegisters.map((register) => frameRules.lost(dwarfRegister(register)))];
}

/** The instructions that layout chose for an item. */
function instructionsOf({ item, spans }: PlacedItem, { section }: PlacedCode, target: Target): Instruction[] {
  if (item.kind === "instruction") return [item.instruction];
  if (item.kind === "assembly" || item.kind === "literal") return [];
  return spans.map(
    ({ offsetBytes }) => present(decode(readInstruction(section.bytes, offsetBytes), target)).instruction,
  );
}

type Moment = readonly [offsetBytes: number, state: FrameState | undefined];

function momentsOf(code: PlacedCode, states: ReadonlyMap<CodeItem, FrameState>, target: Target): Moment[] {
  const moments: Moment[] = [];
  let endBytes = code.startBytes;
  for (const placed of code.items) {
    let state = states.get(placed.item);
    if (placed.item.kind === "assembly") state = state?.inAssembly();
    // What lies between two items is a pool, and the jump round it.
    moments.push([endBytes, state]);
    instructionsOf(placed, code, target).forEach((instruction, at) => {
      const { offsetBytes, sizeBytes } = placed.spans[at];
      // A caller's rules are looked up just before its return address, and by then lr has been overwritten.
      if (instruction.operation === "bl" || instruction.operation === "blx")
        moments.push([offsetBytes + sizeBytes - 2, state?.without(LINK)]);
      if (instruction.operation === "push" && at + 1 < placed.spans.length) {
        state = state?.after(instruction);
        moments.push([offsetBytes + sizeBytes, state]);
      }
    });
    const last = placed.spans[placed.spans.length - 1];
    endBytes = last.offsetBytes + last.sizeBytes;
  }
  return moments;
}

function frameOf({ section, startBytes, endBytes }: PlacedCode, moments: Moment[], sections: DebugSections): Frame {
  let current = [frameRules.cfa(SP, 0), ...describedRegisters.map((at) => frameRules.restored(dwarfRegister(at)))];
  const steps = moments.flatMap(([offsetBytes, state]) => {
    const rules = rulesOf(state);
    const changes = rules.filter((rule, at) => rule.some((byte, within) => byte !== current[at][within]));
    current = rules;
    return changes.length === 0 ? [] : { label: sections.at(section, offsetBytes), rule: changes.flat() };
  });
  return { start: sections.at(section, startBytes), end: sections.at(section, endBytes), steps };
}

export function compiledFrames(
  units: readonly DescribedUnit[],
  placedCode: readonly PlacedCode[],
  sections: DebugSections,
  target: Target,
): Frame[] {
  const linkChangers = new Set<CodeItem>();
  for (const code of placedCode) {
    for (const placed of code.items) {
      if (placed.item.kind === "instruction" || placed.item.kind === "tail-call") continue;
      if (instructionsOf(placed, code, target).some(({ operation }) => operation === "bl"))
        linkChangers.add(placed.item);
    }
  }
  const states = followFrames(units, linkChangers);
  // Only its author knows the frame of a naked function.
  return placedCode
    .filter(({ home }) => !home.owner.hasAttribute("naked"))
    .map((code) => frameOf(code, momentsOf(code, states, target), sections));
}
