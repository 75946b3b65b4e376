/** What can be known about a pattern without any input. */
import {
  type CharacterSet,
  characterRange,
  END_OF_TEXT,
  everything,
  isSyntactic,
  NOT_ASCII,
  type Pattern,
  type Rule,
  type Rules,
} from "./patterns.js";

const MAX_INLINED_SIZE = 10;
const MIN_LISTED_WORDS = 4;

interface Opening {
  /** The characters that a match which consumes something can start with. */
  readonly set: CharacterSet;
  readonly canBeEmpty: boolean;
}

function children(pattern: Pattern): readonly Pattern[] {
  if (pattern.kind === "list") return [pattern.body, pattern.separator];
  if ("parts" in pattern) return pattern.parts;
  return "body" in pattern ? [pattern.body] : [];
}

function firstCharacter(text: string, ignoreCase: boolean): CharacterSet {
  const spellings = ignoreCase ? [text.toLowerCase(), text.toUpperCase()] : [text];
  return spellings.reduce((set, spelling) => set | characterRange(spelling.charCodeAt(0)), 0n);
}

const consumesNothing = ({ kind }: Pattern): boolean => kind === "skip" || kind === "not" || kind === "ahead";

export class Analysis {
  private readonly openings = new Map<string, Opening | null>();
  private readonly calls = new Map<string, ReadonlySet<string>>();

  constructor(readonly rules: Rules) {}

  /** The characters at which the pattern may match. With `skipped`, spaces are known to be behind us. */
  guard(pattern: Pattern, skipped: boolean): CharacterSet {
    const { set, canBeEmpty } = this.opening(pattern, skipped);
    return canBeEmpty ? everything : set;
  }

  /** The set, if the pattern just matches one character of a set. */
  singleCharacter(pattern: Pattern): CharacterSet | null {
    switch (pattern.kind) {
      case "characters":
        return pattern.set;
      case "literal":
        return pattern.text.length === 1 ? firstCharacter(pattern.text, pattern.ignoreCase) : null;
      case "token":
        return this.singleCharacter(pattern.body);
      case "call":
        return this.isRecursive(pattern.rule) ? null : this.singleCharacter(this.rules.get(pattern.rule).body);
      case "choice":
      case "sequence":
        return this.combinedCharacter(pattern.kind, pattern.parts);
      default:
        return null;
    }
  }

  /** The text, if the pattern matches one fixed text. */
  literal(pattern: Pattern): string | null {
    if (pattern.kind === "literal") return pattern.text;
    if (pattern.kind === "token") return this.literal(pattern.body);
    if (pattern.kind === "call") {
      const rule = this.rules.get(pattern.rule);
      return isSyntactic(rule.name) || rule.tags.length > 0 || this.isRecursive(rule.name)
        ? null
        : this.literal(rule.body);
    }
    const part = pattern.kind === "sequence" ? this.onlyPart(pattern) : pattern;
    return part === pattern ? null : this.literal(part);
  }

  /** Whether the pattern matches one of a few fixed texts. */
  isKeywordChoice(pattern: Pattern): boolean {
    const part = this.onlyPart(pattern);
    if (this.literal(part) !== null) return true;
    if (part.kind === "choice") return part.parts.every((term) => this.isKeywordChoice(term));
    if (part.kind === "token") return this.isKeywordChoice(part.body);
    if (part.kind !== "call" || this.isRecursive(part.rule)) return false;
    const rule = this.rules.get(part.rule);
    return rule.tags.length === 0 && this.isKeywordChoice(rule.body);
  }

  /** As in Ohm, a rule passes on its child's value when each of its alternatives is one thing. */
  hasAction({ name, body, tags }: Rule): boolean {
    if (tags.includes("action")) return true;
    if (!isSyntactic(name) || tags.includes("silent")) return false;
    const alternatives = body.kind === "choice" ? body.parts : [body];
    return name.includes("_") || alternatives.some((part) => this.onlyPart(part).kind === "sequence");
  }

  startsBySkipping(pattern: Pattern): boolean {
    if (pattern.kind === "choice") return pattern.parts.every((part) => this.startsBySkipping(part));
    if (pattern.kind === "repeat" || pattern.kind === "list") {
      return pattern.least > 0 && this.startsBySkipping(pattern.body);
    }
    return pattern.kind === "sequence" ? this.allStartBySkipping(pattern.parts) : pattern.kind === "skip";
  }

  /** Whether the spaces ahead are skipped whichever of the leading optional parts match. */
  allStartBySkipping(parts: readonly Pattern[]): boolean {
    for (const part of parts) {
      if (this.startsBySkipping(part)) return true;
      if (!("body" in part) || !this.startsBySkipping(part.body)) return false;
    }
    return false;
  }

  /** The words, if there are many and each alternative matches one whole run of the same characters. */
  wholeWords(parts: readonly Pattern[], skipped: boolean): { words: string[]; characters: CharacterSet } | null {
    const words: string[] = [];
    const sets = new Set<CharacterSet>();
    for (const part of parts) {
      const token =
        skipped && part.kind === "sequence" && part.parts.length === 2 && part.parts[0].kind === "skip"
          ? part.parts[1]
          : part;
      const [word, stop, extra] = token.kind === "token" && token.body.kind === "sequence" ? token.body.parts : [];
      if (word?.kind !== "literal" || word.ignoreCase || stop?.kind !== "not" || extra) return null;
      const set = this.singleCharacter(stop.body) ?? 0n;
      if (word.text === "" || [...word.text].some((letter) => !(firstCharacter(letter, false) & set))) return null;
      words.push(word.text);
      sets.add(set);
    }
    return words.length >= MIN_LISTED_WORDS && sets.size === 1 ? { words, characters: [...sets][0] } : null;
  }

  /** The characters that are always a whole match of a pattern that skips no spaces. */
  wholeCharacters(pattern: Pattern): CharacterSet {
    if (pattern.kind === "call" && !this.isRecursive(pattern.rule) && !isSyntactic(pattern.rule))
      return this.wholeCharacters(this.rules.get(pattern.rule).body);
    if (pattern.kind !== "choice") return this.singleCharacter(pattern) ?? 0n;
    let whole = 0n;
    let taken = 0n;
    for (const part of pattern.parts) {
      whole |= this.wholeCharacters(part) & ~taken;
      taken |= this.guard(part, false);
    }
    return whole;
  }

  /** Whether a lexical rule is about as short as a call to it. */
  isSmallToken(name: string): boolean {
    const size = (pattern: Pattern): number => {
      if (this.singleCharacter(pattern) !== null) return 1;
      if (pattern.kind === "call") return size(this.rules.get(pattern.rule).body);
      return children(pattern).reduce((sum, child) => sum + size(child), 1);
    };
    return !isSyntactic(name) && !this.reachesRecursion(name) && size({ kind: "call", rule: name }) <= MAX_INLINED_SIZE;
  }

  private reachesRecursion(name: string): boolean {
    return [name, ...this.calledRules(name)].some((rule) => this.isRecursive(rule));
  }

  isRecursive(name: string): boolean {
    return this.calledRules(name).has(name);
  }

  /** Directly or not. */
  private calledRules(name: string): ReadonlySet<string> {
    const known = this.calls.get(name);
    if (known) return known;
    const called = new Set<string>();
    const pending = [this.rules.get(name).body];
    for (const pattern of pending) {
      pending.push(...children(pattern));
      if (pattern.kind !== "call" || called.has(pattern.rule)) continue;
      called.add(pattern.rule);
      pending.push(this.rules.get(pattern.rule).body);
    }
    this.calls.set(name, called);
    return called;
  }

  private onlyPart(pattern: Pattern): Pattern {
    const parts = pattern.kind === "sequence" ? pattern.parts.filter((part) => !consumesNothing(part)) : [];
    return parts.length === 1 ? parts[0] : pattern;
  }

  private combinedCharacter(kind: "choice" | "sequence", parts: readonly Pattern[]): CharacterSet | null {
    let set = kind === "choice" ? 0n : everything;
    for (const [index, part] of parts.entries()) {
      const excludes = kind === "sequence" && index < parts.length - 1;
      if (excludes !== (part.kind === "not")) return null;
      const own = this.singleCharacter(part.kind === "not" ? part.body : part);
      if (own === null) return null;
      set = kind === "choice" ? set | own : set & (excludes ? ~own : own);
    }
    return parts.length > 0 ? set : null;
  }

  private opening(pattern: Pattern, skipped: boolean): Opening {
    switch (pattern.kind) {
      case "characters":
        return { set: pattern.set, canBeEmpty: false };
      case "literal":
        if (pattern.text === "") return { set: 0n, canBeEmpty: true };
        return { set: firstCharacter(pattern.text, pattern.ignoreCase), canBeEmpty: false };
      case "unicode":
        return { set: characterRange(NOT_ASCII), canBeEmpty: false };
      case "end":
        return { set: characterRange(END_OF_TEXT), canBeEmpty: false };
      case "skip":
        return skipped ? { set: 0n, canBeEmpty: true } : this.ruleOpening("spaces");
      case "not":
      case "ahead":
        return { set: 0n, canBeEmpty: true };
      case "token":
        return this.opening(pattern.body, skipped);
      case "call":
        return this.ruleOpening(pattern.rule);
      case "repeat":
      case "list": {
        const { set, canBeEmpty } = this.opening(pattern.body, skipped);
        return canBeEmpty ? { set: everything, canBeEmpty } : { set, canBeEmpty: pattern.least === 0 };
      }
      default:
        return this.combinedOpening(pattern.kind, pattern.parts, skipped);
    }
  }

  private combinedOpening(kind: "choice" | "sequence", parts: readonly Pattern[], skipped: boolean): Opening {
    let set = 0n;
    let canBeEmpty = kind === "sequence";
    for (const part of parts) {
      const opening = this.opening(part, skipped);
      set |= opening.set;
      if (kind === "sequence" && !opening.canBeEmpty) return { set, canBeEmpty: false };
      canBeEmpty ||= opening.canBeEmpty;
    }
    return { set, canBeEmpty };
  }

  private ruleOpening(name: string): Opening {
    let opening = this.openings.get(name);
    if (opening === null) throw new Error(`the rule ${name} is left-recursive; write it with * or ListOf`);
    if (!opening) {
      this.openings.set(name, null);
      opening = this.opening(this.rules.get(name).body, isSyntactic(name));
      this.openings.set(name, opening);
    }
    return opening;
  }
}
