/** Small random damage to text and to bytes. Most of it keeps the shape, so that it gets past the syntax. */
import type { Dice } from "../generator/dice.js";

const EDGES = [
  0,
  1,
  2,
  3,
  7,
  8,
  31,
  32,
  33,
  64,
  127,
  128,
  255,
  256,
  4095,
  4096,
  65535,
  65536,
  2 ** 31 - 1,
  2 ** 31,
  2 ** 32 - 1,
];
const NUMBERS = [...EDGES, -1, -(2 ** 31), 2 ** 32, 2 ** 53, 2n ** 64n - 1n, 2n ** 64n, "1e999", "0.5", "0x", "-0"].map(
  String,
);
const ODDITIES = [
  ..."\0\t\n\r\"'\\()[]{}<>,;:=*%@!#$-é\ufeff\ud800",
  '""',
  "null",
  "[]",
  "{}",
  "__proto__",
  "constructor",
];

const tokensOf = (text: string): string[] => text.match(/"[^"\n]*"|[\w.%@!#$\\-]+|\s+|./gs) ?? [];

/** Tokens of one kind can often stand for one another. */
function kindOf(token: string): string {
  return token.match(/^[%@!#."\s]|^[ir](?=\d)|^-?\d/)?.[0].replace(/-?\d/, "0") ?? (/\w/.test(token) ? "word" : "mark");
}

export class TextMutator {
  private readonly tokensByKind = new Map<string, string[]>();
  private readonly lines: string[];

  constructor(private readonly seeds: readonly string[]) {
    this.lines = seeds.flatMap((seed) => seed.split(/(?<=\n)/));
    for (const token of new Set(seeds.flatMap(tokensOf)))
      this.tokensByKind.set(kindOf(token), [...(this.tokensByKind.get(kindOf(token)) ?? []), token]);
  }

  make(dice: Dice): string {
    let text = dice.pick(this.seeds);
    for (let count = dice.pick([1, 1, 1, 2, 2, 4]); count > 0 && text; count--)
      text = dice.oneIn(5) ? this.changeLine(text, dice) : this.changeToken(text, dice);
    return text;
  }

  private changeLine(text: string, dice: Dice): string {
    const lines = text.split(/(?<=\n)/);
    const added = dice.pick([[], [dice.pick(lines)], [dice.pick(this.lines)]]);
    return lines.toSpliced(dice.below(lines.length), added.length > 0 ? dice.below(2) : 1, ...added).join("");
  }

  private changeToken(text: string, dice: Dice): string {
    const tokens = tokensOf(text);
    const wanted = dice.pick([/\d/, /\w/, /\w/, /\S/]);
    const places = [...tokens.keys()].filter((at) => wanted.test(tokens[at]));
    const at = places.length > 0 ? dice.pick(places) : 0;
    const [token, kind] = [tokens[at], kindOf(tokens[at])];
    const change = dice.weighted([
      [12, () => dice.pick(tokens.filter((other) => kindOf(other) === kind))],
      [10, () => dice.pick(this.tokensByKind.get(kind) ?? ODDITIES)],
      [/\d/.test(token) ? 16 : 0, () => token.replace(/\d+/, dice.pick(NUMBERS))],
      [2, () => dice.pick(tokens)],
      [2, () => ""],
      [2, () => dice.pick(["", token, token.slice(0, 1)]) + dice.pick(ODDITIES)],
      [1, () => token.repeat(dice.pick([2, 3, 300]))],
      [1, () => null],
    ]);
    const replacement = change();
    return (replacement === null ? tokens.slice(0, at) : tokens.with(at, replacement)).join("");
  }
}

export function mutateBytes(seed: Uint8Array, dice: Dice): Buffer {
  const bytes = Buffer.from(seed);
  for (let count = dice.pick([1, 1, 2, 4, 8]); count > 0; count--) {
    const at = dice.below(bytes.length);
    const [word, otherWord] = [at, dice.below(bytes.length)].map((offset) => Math.min(offset & ~3, bytes.length - 4));
    dice.pick([
      () => bytes.writeUInt8(dice.below(256), at),
      () => bytes.writeUInt8(bytes[at] ^ (1 << dice.below(8)), at),
      () => bytes.write(dice.pick([..."019 /"]), at),
      () => bytes.writeUInt32LE(dice.pick(EDGES), word),
      () => bytes.writeUInt32LE((bytes.readUInt32LE(word) + dice.between(-4, 4)) >>> 0, word),
      () => bytes.writeUInt32LE(bytes.readUInt32LE(otherWord), word),
    ])();
  }
  return dice.oneIn(50) ? bytes.subarray(0, dice.below(bytes.length)) : bytes;
}
