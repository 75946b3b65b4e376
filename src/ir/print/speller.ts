/** Spells names, types, attributes and values as LLVM 22 does, and remembers what the text must then define. */
import type { Block } from "../block.js";
import { type Constant, type FloatConstant, signedValue } from "../constants.js";
import { widenToDouble } from "../float-bits.js";
import { type Attributes, isLocal, type Local, type Value } from "../instruction.js";
import type { IrFunction } from "../module.js";
import { Reader } from "../parse/reader.js";
import { i1, pointerType, type Type, voidType } from "../types.js";
import { isCast, spellType } from "../typing.js";

/** A longer struct gets a name. Types that nest can otherwise grow exponentially when written out. */
const MAX_LITERAL_STRUCT_CHARACTERS = 80;

export function quote(text: string | Uint8Array): string {
  const escapeByte = (byte: string): string => `\\${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, "0")}`;
  const bytes = Buffer.from(text).toString("latin1");
  return `"${bytes.replace(/[^ -~]|["\\]/g, escapeByte)}"`;
}

export function spellName(name: string): string {
  return /^[A-Za-z$._-][\w$.-]*$/.test(name) ? name : quote(name);
}

export function words(...parts: (string | false | null)[]): string {
  return parts.filter(Boolean).join(" ");
}

const keywords = new Map<string, boolean>();

/** The grammar knows which attributes are keywords; the rest are strings. */
function isKeyword(name: string): boolean {
  // It is read in both forms, but LLVM 22 knows only the string.
  if (name === "nooutline") return false;
  const answer = keywords.get(name) ?? new Reader(name, "").parser.tryParse("attributeKeyword") === name;
  keywords.set(name, answer);
  return answer;
}

function spellFloat({ type, bits }: FloatConstant): string {
  if (type.name === "half") return `0xH${bits.toString(16).toUpperCase().padStart(4, "0")}`;
  return `0x${widenToDouble(type, bits).toString(16).toUpperCase().padStart(16, "0")}`;
}

function nameLocals(subject: IrFunction): Map<Local | Block, string> {
  const names = new Map<Local | Block, string>();
  const taken = new Set<string>();
  let number = 0;
  const add = (item: Local | Block): void => {
    let { name } = item;
    while (taken.has(name)) name += `.${names.size}`;
    if (name !== "") taken.add(name);
    names.set(item, name === "" ? String(number++) : spellName(name));
  };
  subject.parameters.forEach(add);
  for (const block of subject.blocks) {
    add(block);
    for (let at = block.first; at !== null; at = at.next) if (at.type !== voidType) add(at);
  }
  return names;
}

export class Speller {
  readonly typeDefinitions: string[] = [];
  /** Each group's text and number. */
  readonly groups = new Map<string, number>();
  private readonly groupNames = new Map<Attributes, string>();
  private readonly types = new Map<Type, string>();
  private readonly locals = new Map<IrFunction, Map<Local | Block, string>>();
  private names = new Map<Local | Block, string>();

  /** Local names are that function's from now on. */
  enter(subject: IrFunction): void {
    this.names = this.namesIn(subject);
  }

  /** Without the `%`. Broken functions get printed too, when they are being debugged. */
  local(item: Local | Block): string {
    return this.names.get(item) ?? "<missing>";
  }

  type(type: Type): string {
    let text = this.types.get(type);
    if (text !== undefined) return text;
    text = spellType(type, (member) => this.type(member));
    if (type.kind === "struct" && text.length > MAX_LITERAL_STRUCT_CHARACTERS) {
      const name = `%struct.${this.typeDefinitions.length}`;
      this.typeDefinitions.push(`${name} = type ${text}`);
      text = name;
    }
    this.types.set(type, text);
    return text;
  }

  attributes(attributes: Attributes | undefined): string {
    return [...(attributes ?? [])].map(([name, value]) => this.attribute(name, value)).join(" ");
  }

  /** `#N`, or "" if there are none. */
  group(attributes: Attributes): string {
    let name = attributes.size === 0 ? "" : this.groupNames.get(attributes);
    if (name !== undefined) return name;
    const text = this.attributes(attributes).replace(/\balignstack\((\d+)\)/, "alignstack=$1");
    this.groups.set(text, this.groups.get(text) ?? this.groups.size);
    name = `#${this.groups.get(text)}`;
    this.groupNames.set(attributes, name);
    return name;
  }

  typed(value: Value): string {
    return `${this.type(value.type)} ${this.value(value)}`;
  }

  list(values: readonly Value[]): string {
    return values.map((value) => this.typed(value)).join(", ");
  }

  value(value: Value): string {
    return isLocal(value) ? `%${this.local(value)}` : this.constant(value);
  }

  private namesIn(subject: IrFunction): Map<Local | Block, string> {
    const names = this.locals.get(subject) ?? nameLocals(subject);
    this.locals.set(subject, names);
    return names;
  }

  private attribute(name: string, value: string | Type): string {
    if (typeof value !== "string") return `${name}(${this.type(value)})`;
    if (name === "align") return `align ${value}`;
    if (isKeyword(name)) return value === "" ? name : `${name}(${value})`;
    return value === "" ? quote(name) : `${quote(name)}=${quote(value)}`;
  }

  private pointerAs(type: Type, pointer: string): string {
    return type === pointerType ? pointer : `ptrtoint (ptr ${pointer} to ${this.type(type)})`;
  }

  private constant(constant: Constant): string {
    const { type } = constant;
    switch (constant.kind) {
      case "integer":
        return String(type === i1 ? constant.word === 1 : signedValue(constant));
      case "float":
        return spellFloat(constant);
      case "zero":
        return type === pointerType ? "null" : "zeroinitializer";
      case "undef":
      case "poison":
        return constant.kind;
      case "bytes":
        return `c${quote(constant.bytes)}`;
      case "aggregate": {
        const elements = this.list(constant.elements);
        if (type.kind !== "struct") return type.kind === "array" ? `[${elements}]` : `<${elements}>`;
        return type.packed ? `<{ ${elements} }>` : `{ ${elements} }`;
      }
      case "address": {
        const base = this.constant(constant.global);
        const { offsetBytes } = constant;
        return this.pointerAs(type, offsetBytes === 0 ? base : `getelementptr (i8, ptr ${base}, i32 ${offsetBytes})`);
      }
      case "expression": {
        const { op, predicate, operands } = constant;
        const before = op === "getelementptr" ? "i8, " : "";
        return words(op, predicate, `(${before}${this.list(operands)}${isCast(op) ? ` to ${this.type(type)}` : ""})`);
      }
      case "blockaddress": {
        const { parent } = constant.block;
        const label = this.namesIn(parent).get(constant.block) ?? "<missing>";
        return this.pointerAs(type, `blockaddress(@${spellName(parent.name)}, %${label})`);
      }
      case "assembly": {
        const texts = `${quote(constant.text)}, ${quote(constant.constraints)}`;
        return words("asm", constant.hasSideEffects && "sideeffect", constant.alignsStack && "alignstack", texts);
      }
      case "metadata":
        return `!${quote(constant.text)}`;
      default:
        return `@${spellName(constant.name)}`;
    }
  }
}
