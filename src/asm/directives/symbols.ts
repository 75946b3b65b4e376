/** Defining symbols and describing them. */
import { assemblyWord } from "../../ir/references.js";
import type { Expression, Label } from "../../layout/program.js";
import { InputError } from "../../support/errors.js";
import type { Assembler } from "../assembler.js";
import { type Arguments, type Directives, forEach, MAX_WORD, taking, withPreparation } from "./arguments.js";
import { addFill, advanceTo, alignmentIn } from "./data.js";

// biome-ignore format: a table
const typesByName = new Map<string, Label["type"]>(Object.entries({
  function: "function", stt_func: "function", object: "object", stt_object: "object", common: "object",
  gnu_unique_object: "object", tls_object: "tls", stt_tls: "tls", notype: "none", stt_notype: "none",
} as const));

/** `name = value`. */
export function assign(assembler: Assembler, name: string, value: Expression, mayRedefine: boolean): Label | null {
  const { symbols } = assembler;
  if (name === ".") {
    advanceTo(assembler, value, 0);
    return null;
  }
  if (!mayRedefine) symbols.unused(name);
  return symbols.assign(name, value);
}

/**
 * After `.eqv` or `==`. GNU as works the expression out again at each use; here it is worked out once, so whatever would
 * make the two differ is refused.
 */
export function freezeOperands({ source, symbols }: Assembler, name: string): void {
  const statement = source.parser.text.slice(source.statementStart, source.offset).replace(/(@|\/\/).*/, "");
  for (const [word] of statement.matchAll(assemblyWord)) {
    if (word === ".")
      throw new InputError(`\`${name}\` would change with \`.\` at each use; write \`.set\`, or a macro`);
    symbols.frozenBy.set(word, name);
  }
}

function reserveLocally(assembler: Assembler, name: string, sizeBytes: number, alignBytes: number): void {
  const { output, program } = assembler;
  // GNU as puts these after everything else in the section.
  output.within(output.partOf(program.section(".bss"), assembler.dialect === "gnu" ? 1 : 0), () => {
    output.align(alignBytes, 0);
    const label = assembler.symbols.define(name);
    label.type = "object";
    program.sizes.set(label, BigInt(sizeBytes));
    addFill(assembler, BigInt(sizeBytes), 1, 0n);
  });
}

/** The largest power of 2 that is no more than either. */
const naturalAlignment = (sizeBytes: number, most: number): number =>
  1 << (31 - Math.clz32(Math.min(sizeBytes, most) || 1));

function declareCommon(assembler: Assembler, given: Arguments, directive: string): void {
  const { commons } = assembler.program;
  const label = given.label(0);
  const sizeBytes = given.integer(1, 0, MAX_WORD);
  if (directive === ".lcomm" || assembler.declaredLocal.has(label)) {
    reserveLocally(
      assembler,
      label.name,
      sizeBytes,
      alignmentIn(given, 2, directive === ".lcomm" ? naturalAlignment(sizeBytes, 8) : 1),
    );
    return;
  }
  if (!commons.has(label)) assembler.symbols.unused(label.name);
  const alignBytes = alignmentIn(given, 2, naturalAlignment(sizeBytes * 2 - 1, 16));
  commons.set(label, { sizeBytes: commons.get(label)?.sizeBytes ?? sizeBytes, alignBytes });
  label.binding = "global";
  label.type = "object";
}

const setType = withPreparation(
  (assembler) => {
    const { name, type } = assembler.read("TypeArguments");
    const known = typesByName.get(type.toLowerCase());
    if (!known)
      throw new InputError(`unknown symbol type \`${type}\`; choose from %function, %object, %tls_object, %notype`);
    assembler.symbols.label(name).type = known;
  },
  ({ patterns, lineCache }, start) => {
    const { name = "", type = "" } = patterns.read("TypeArguments", start) ?? {};
    const hole = patterns.symbolHoleOf(name);
    const known = typesByName.get(type.toLowerCase());
    if (hole < 0 || !known) return null;
    return () => {
      lineCache.labelIn(hole).type = known;
    };
  },
);

const setSize = withPreparation(
  (assembler) => {
    const { name, size } = assembler.read("SizeArguments");
    if (name === "" || name === ".") throw new InputError("argument 1 of `.size` must be a symbol");
    assembler.program.sizes.set(assembler.symbols.label(name), size);
  },
  ({ patterns, lineCache, program }, start) => {
    const { name = "", size } = patterns.read("SizeArguments", start) ?? {};
    const hole = patterns.symbolHoleOf(name);
    const evaluate = patterns.evaluatorOf(size);
    if (hole < 0 || !evaluate) return null;
    return () => {
      // The order in which symbols are first named is that of the symbol table.
      const value = evaluate();
      program.sizes.set(lineCache.labelIn(hole), value);
    };
  },
);

export const symbolDirectives: Directives = {
  ".global .globl": forEach((_, given, position) => {
    const label = given.label(position);
    if (label.binding === "local") label.binding = "global";
  }),
  ".weak": forEach((_, given, position) => {
    given.label(position).binding = "weak";
  }),
  ".local": forEach((assembler, given, position) => {
    given.label(position).binding = "local";
    assembler.declaredLocal.add(given.label(position));
  }),
  ".hidden .internal .protected": forEach((_, given, position, name) => {
    given.label(position).visibility = name === ".protected" ? "protected" : "hidden";
  }),
  // Undefined symbols are external anyway, and the other three only guide LLVM's own tools.
  ".extern .addrsig .addrsig_sym .lto_discard": forEach((_, given, position) => void given.name(position)),
  ".set .equ .equiv .eqv .thumb_set": taking(2, (assembler, given, name) => {
    const label = assign(assembler, given.name(0), given.expression(1), name !== ".equiv" && name !== ".eqv");
    if (name === ".eqv") freezeOperands(assembler, given.name(0));
    if (label && name === ".thumb_set") label.type = "function";
  }),
  ".weakref": taking(2, (assembler, given) => {
    const target = given.label(1);
    assign(assembler, given.name(0), target, false);
    assembler.later(() => {
      if (!assembler.symbols.isDefined(target) && target.binding === "local") target.binding = "weak";
    });
  }),
  ".thumb_func": taking(1, (assembler, given) => {
    if (given.has(0)) given.label(0).type = "function";
    else assembler.nextLabelIsFunction = true;
  }),
  ".type": setType,
  ".size": setSize,
  ".comm .common .lcomm": taking(3, declareCommon),
  ".unreq": forEach((assembler, given, position) => {
    if (!assembler.symbols.removeRegisterAlias(given.name(position))) given.refuse(position, "a name made by `.req`");
    assembler.forgetLines();
  }),
  // Markers for stabs debugging information, which is not written.
  ".func .endfunc": (assembler) => void assembler.read("RawRest"),
};
