/** A switch on any width, as switches on words: the top word first, then the next one among the cases that matched. */
import type { Block } from "../ir/block.js";
import type { Instruction, Value } from "../ir/instruction.js";
import { voidType } from "../ir/types.js";
import { addTo } from "../support/lists.js";
import type { Emitter } from "./emitter.js";
import { isSignOf } from "./integers.js";
import { Upper, wordsOf } from "./scalar.js";
import type { Translation } from "./translation.js";

interface Case {
  readonly words: readonly Value[];
  readonly destination: Block;
}

/** The cases that are still possible at the start of `block`, where the words above `position` have matched. */
interface Choice {
  readonly block: Block;
  readonly position: number;
  readonly cases: readonly Case[];
}

function switchOnWords(emitter: Emitter, words: readonly Value[], fallback: Block, all: readonly Case[]): void {
  const pending: Choice[] = [{ block: emitter.block, position: words.length - 1, cases: all }];
  for (const { block, position, cases } of pending) {
    const word = words[position];
    emitter.block = block;
    if (position > 0 && (word.kind === "integer" || isSignOf(word, words[position - 1]))) {
      // The word is known, so it rules cases out without a test.
      const possible = cases.filter((each) =>
        word.kind === "integer"
          ? each.words[position] === word
          : isSignOf(each.words[position], each.words[position - 1]),
      );
      pending.push({ block, position: position - 1, cases: possible });
      continue;
    }
    const groups = new Map<Value, Case[]>();
    for (const each of cases) addTo(groups, each.words[position], each);
    const destinations = Array.from(groups.values(), (group) => {
      if (position === 0) return group[0].destination;
      pending.push({ block: emitter.newBlock(), position: position - 1, cases: group });
      return pending[pending.length - 1].block;
    });
    if (groups.size === 0) emitter.jump(fallback);
    else emitter.emit("switch", voidType, [word, ...groups.keys()], [fallback, ...destinations]);
  }
}

export function translateSwitch({ emitter, values, blocks }: Translation, { operands, targets }: Instruction): void {
  const value = values.scalar(operands[0]);
  const upper = value.upper === Upper.sign ? Upper.sign : Upper.zeros;
  const cases = operands.slice(1).map((constant, position) => ({
    words: wordsOf(emitter, values.scalar(constant), upper),
    destination: blocks[targets[position + 1].index],
  }));
  switchOnWords(emitter, wordsOf(emitter, value, upper), blocks[targets[0].index], cases);
}
