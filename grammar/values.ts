/** The TypeScript types of the values that patterns give. `generate.ts` states the rules. */
import type { Analysis } from "./analysis.js";
import { isSyntactic, type Pattern } from "./patterns.js";

export class Values {
  /** The rules whose type has been named, and must therefore be declared. */
  readonly namedRules = new Set<string>();

  constructor(private readonly analysis: Analysis) {}

  /** One type for each value that the pattern adds to a sequence. */
  of(pattern: Pattern): string[] {
    if (this.analysis.literal(pattern) !== null) return [];
    switch (pattern.kind) {
      case "sequence":
        return pattern.parts.flatMap((part) => this.of(part));
      case "choice":
        if (!pattern.parts.some((part) => this.hasValue(part))) return [];
        return [[...new Set(pattern.parts.map((part) => this.packed(part)))].join(" | ")];
      case "repeat":
      case "list":
        if (pattern.kind === "repeat" && pattern.most === 1) {
          if (this.of(pattern.body).length > 0) return [`${this.packed(pattern.body)} | null`];
          return this.isSilent(pattern.body) ? [] : ["boolean"];
        }
        return this.hasValue(pattern.body) ? [`readonly (${this.packed(pattern.body)})[]`] : [];
      case "token":
        return [this.ofToken(pattern.body)];
      case "call":
        if (this.analysis.rules.get(pattern.rule).tags.includes("silent")) return [];
        this.namedRules.add(pattern.rule);
        return [`Of${pattern.rule}<A>`];
      default:
        return [];
    }
  }

  /** The type of the pattern as one value. */
  packed(pattern: Pattern): string {
    const types = this.of(pattern);
    if (types.length === 0) return JSON.stringify(this.analysis.literal(pattern));
    return types.length === 1 ? types[0] : `readonly [${types.join(", ")}]`;
  }

  ofRule(name: string): string {
    const rule = this.analysis.rules.get(name);
    if (this.analysis.hasAction(rule)) return `Result<A, "${name}">`;
    if (rule.tags.includes("silent")) return "null";
    return isSyntactic(name) ? this.packed(rule.body) : this.ofToken(rule.body);
  }

  private ofToken(body: Pattern): string {
    return this.analysis.isKeywordChoice(body) ? this.packed(body) : "string";
  }

  private hasValue(pattern: Pattern): boolean {
    return this.analysis.literal(pattern) !== null || this.of(pattern).length > 0;
  }

  private isSilent(pattern: Pattern): boolean {
    if (pattern.kind === "sequence") return pattern.parts.some((part) => this.isSilent(part));
    return pattern.kind === "call" && this.analysis.rules.get(pattern.rule).tags.includes("silent");
  }
}
