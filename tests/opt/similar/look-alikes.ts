/** Random C programs full of near-copies: of functions, of the arms of branches and switches, and of statements. */
import fc from "fast-check";

/** Some code. Each copy of it differs wherever `change` says so. */
type Template = (change: () => boolean) => string;

const VARIABLES = ["a", "b", "c", "d"];
const CONSTANTS = ["0", "1", "3", "7", "200", "1000", "0x9e3779b9u"];

class Writer {
  private readonly macros: Template[] = [];
  private at = 0;

  constructor(private readonly numbers: readonly number[]) {}

  below(limit: number): number {
    return this.numbers[this.at++ % this.numbers.length] % limit;
  }

  /** One of the words, which a copy may swap for another. */
  word(words: readonly string[]): Template {
    const usual = words[this.below(words.length)];
    return (change) => (change() ? words[this.below(words.length)] : usual);
  }

  join(texts: TemplateStringsArray, ...parts: Template[]): Template {
    return (change) => texts.reduce((sofar, text, at) => sofar + parts[at - 1](change) + text);
  }

  expression(depth: number): Template {
    const kind = this.below(depth === 0 ? 5 : 10);
    if (kind < 3) return this.word(VARIABLES);
    if (kind === 3) return this.word(CONSTANTS);
    if (kind === 4)
      return this.word(["words[1]", "words[a & 3]", "bytes[2]", "bytes[b & 7]", "port", "(unsigned)(wide >> 20)"]);
    if (kind === 5) return this.join`${this.word(["note", "other"])}(${this.expression(0)})`;
    if (kind === 6)
      return this.join`(${this.word(VARIABLES)} ${this.word(["<<", ">>"])} ${this.word(["1", "5", "13"])})`;
    return this
      .join`(${this.expression(depth - 1)} ${this.word(["+", "-", "*", "^", "&", "|"])} ${this.expression(0)})`;
  }

  condition(): Template {
    return this.join`(${this.expression(1)} & 7) ${this.word(["<", "==", ">"])} ${this.word(["1", "3", "4"])}`;
  }

  statement(depth: number): Template {
    const variable = this.word(VARIABLES);
    const kind = this.below(depth === 0 ? 7 : 14);
    if (kind < 2) return this.join`${variable} += ${this.expression(2)};`;
    if (kind === 2)
      return this.join`${this.word(["words[0]", "words[c & 3]", "bytes[5]", "port"])} = ${this.expression(1)};`;
    if (kind === 3) return this.join`${this.word(["note", "other"])}(${this.expression(1)});`;
    if (kind === 4) return this.join`wide = wide * 3 + ${variable};`;
    if (kind === 5)
      return this.join`${this.word(["cell.real = (float)", "cell.word = ", "cell.pointer = (void *)"])}${variable};`;
    if (kind === 6)
      return this.join`{ unsigned own[${this.word(["2", "3"])}] = {${variable}, 1}; touch(own); a ^= own[1]; }`;
    if (kind === 7) return this.join`if (${this.condition()}) ${this.word(["goto out;", "RETURN(d);"])}`;
    if (kind === 8 && this.macros.length > 0) return this.macros[this.below(this.macros.length)];
    const body = this.block(depth - 1);
    if (kind === 9)
      return this
        .join`for (unsigned i = ${variable} & 3; i < 4; i++) { ${body} if (${this.condition()}) break; b += i; }`;
    if (kind === 10) return this.join`if (${this.condition()}) { ${body} }`;
    if (kind === 11) {
      return this
        .join`switch (${variable} & 7) { case 1: { ${body} } break; case 2: case 5: { ${body} } break; case 4: { ${body} } }`;
    }
    return this.join`if (${this.condition()}) { ${body} } else { ${body} }`;
  }

  block(depth: number): Template {
    const statements = Array.from({ length: 1 + this.below(3) }, () => this.statement(depth));
    const block: Template = (change) => statements.map((each) => (change() ? "" : each(change))).join(" ");
    if (depth < 2) this.macros.push(block);
    return block;
  }
}

const PRELUDE = `#include <stdio.h>
#define SEPARATE __attribute__((noinline))
unsigned words[4], trace; unsigned char bytes[8]; volatile unsigned port; unsigned long long wide;
union { float real; unsigned word; void *pointer; } cell;
SEPARATE unsigned note(unsigned x) { return trace = trace * 33 + x + cell.word; }
SEPARATE unsigned other(unsigned x) { return trace = (trace ^ x) * 5 + words[0] + bytes[5] + port; }
SEPARATE void touch(unsigned *p) { p[1] += note(p[0]); }
`;

const RESULTS = ["unsigned", "unsigned", "void", "unsigned char", "unsigned long long", "float"];
const PARAMETERS = [
  "unsigned x, unsigned y",
  "unsigned x, unsigned y",
  "signed char x, unsigned y",
  "unsigned long long y, int x",
];

function program(numbers: readonly number[]): string {
  const writer = new Writer(numbers);
  const names: string[] = [];
  let text = PRELUDE;
  let calls = "";
  for (let family = 0; family < 2; family++) {
    const body = writer.join`${writer.block(2)} ${writer.block(2)}`;
    const [result, parameters] = [writer.word(RESULTS), writer.word(PARAMETERS)];
    for (const odds of [1000, 1000, 60, 12]) {
      const name = `f${names.length}`;
      const change = () => writer.below(odds) === 0;
      const type = result(() => odds < 20);
      text += `#undef RETURN\n#define RETURN(v) ${type === "void" ? "{ note(v); return; }" : "return v"}
        SEPARATE ${writer.below(4) > 0 ? "static" : ""} ${type} ${name}(${parameters(() => odds < 20)}) {
          unsigned a = x, b = y, c = a * b, d = 1; ${body(change)} out: RETURN((a ^ b) + (c ^ d)); }\n`;
      calls += type === "void" ? `${name}(i, note(i));` : `note((unsigned long long)${name}(i, note(i)) % 65521);`;
      names.push(name);
    }
  }
  return `${text}int main(void) { for (unsigned i = 0; i < 24; i++) { ${calls} printf("%x %x\\n", other(0), (unsigned)wide); } }`;
}

export const lookAlikes = fc.array(fc.noBias(fc.nat(1 << 20)), { minLength: 1500, maxLength: 1500 }).map(program);
