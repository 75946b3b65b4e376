/** The fields of Ohm 17.5's parsing expressions that its own declarations leave out. */
import "ohm-js";

declare module "ohm-js" {
  interface Terminal {
    obj: string;
  }
  interface Range {
    from: string;
    to: string;
  }
  interface Param {
    index: number;
  }
  interface Iter {
    expr: PExpr;
    minNumMatches: number;
    maxNumMatches: number;
  }
  interface Not {
    expr: PExpr;
  }
  interface Lookahead {
    expr: PExpr;
  }
  interface Lex {
    expr: PExpr;
  }
  interface Apply {
    ruleName: string;
    args: PExpr[];
  }
  interface UnicodeChar {
    pattern: RegExp;
  }
}
