/** The local names of one function. A name that is used before its definition gets a stand-in until then. */
import { InputError } from "../../support/errors.js";
import { Block } from "../block.js";
import { Argument, type Instruction, isTerminator, type Local, replaceAllUses } from "../instruction.js";
import type { IrFunction } from "../module.js";
import { type Type, voidType } from "../types.js";
import { describeType } from "../typing.js";
import type { Reader } from "./reader.js";
import type { Name } from "./tokens.js";
import { expandOldExpressions, upgradeBody } from "./upgrade.js";

const UNDEFINED = -1;

export class Scope {
  readonly values = new Map<Name, Local>();
  readonly pointerCasts: Instruction[] = [];
  readonly oldLifetimeMarkers: Instruction[] = [];
  hasOldExpressions = false;
  private readonly blocks = new Map<Name, Block>();
  /** Each value and block that was used before its definition, and the offset of that use. */
  private readonly earlyUses: { name: Name; target: Local | Block; start: number }[] = [];
  /** The block being filled; null after a terminator. */
  private open: Block | null = null;
  private nextNumber = 0;
  private isFinished = false;

  constructor(
    private readonly reader: Reader,
    readonly subject: IrFunction,
  ) {}

  standIn(name: Name, type: Type, start: number): Local {
    let value = this.values.get(name);
    if (value === undefined) {
      value = new Argument(UNDEFINED, type, UNDEFINED);
      this.values.set(name, value);
      this.earlyUses.push({ name, target: value, start });
    }
    return value;
  }

  define(written: Name | null, value: Local, start: number): void {
    const name = this.claim(written, start);
    const earlier = this.values.get(name);
    if (earlier !== undefined) {
      if (earlier.id !== UNDEFINED) this.reader.fail(`%${name} is defined twice`, start);
      if (earlier.type !== value.type) {
        const types = `${describeType(value.type)}, but was used earlier as ${describeType(earlier.type)}`;
        this.reader.fail(`%${name} has the type ${types}`, start);
      }
      replaceAllUses(earlier, value);
    }
    if (typeof name === "string") value.name = name;
    this.values.set(name, value);
  }

  block(name: Name, start: number): Block {
    let block = this.blocks.get(name);
    if (block === undefined) {
      if (this.isFinished) this.reader.fail(`@${this.subject.name} has no label %${name}`, start);
      block = new Block(this.subject, UNDEFINED, typeof name === "string" ? name : "");
      this.blocks.set(name, block);
      this.earlyUses.push({ name, target: block, start });
    }
    return block;
  }

  openBlock(written: Name | null, start: number): Block {
    if (this.open !== null) this.reader.fail("the block before this label does not end with a terminator", start);
    const name = this.claim(written, start);
    const block = this.block(name, start);
    if (block.index !== UNDEFINED) this.reader.fail(`the label %${name} is defined twice`, start);
    block.index = this.subject.blocks.push(block) - 1;
    this.open = block;
    return block;
  }

  append(name: Name | null, instruction: Instruction, start: number): void {
    (this.open ?? this.openBlock(null, start)).insert(instruction);
    if (isTerminator(instruction.op)) this.open = null;
    if (instruction.type !== voidType) this.define(name, instruction, start);
    else if (name !== null) this.reader.fail(`%${name} names an instruction that has no result`, start);
  }

  /** `end` is the offset of the closing brace. */
  finish(end: number): void {
    if (this.open !== null) this.reader.fail("the last block does not end with a terminator", end);
    if (this.subject.blocks.length === 0) this.reader.fail("a function's body needs at least one block", end);
    for (const { name, target, start } of this.earlyUses) {
      if (target instanceof Block) {
        if (target.index === UNDEFINED) this.reader.fail(`@${this.subject.name} has no label %${name}`, start);
      } else if (this.values.get(name) === target) this.reader.fail(`%${name} is not defined`, start);
    }
    upgradeBody(this.pointerCasts, this.oldLifetimeMarkers);
    if (this.hasOldExpressions) expandOldExpressions(this.subject);
    this.values.clear();
    this.earlyUses.length = 0;
    this.isFinished = true;
  }

  /** Later stages find the block that a `blockaddress` means by its name. */
  nameAddressedBlocks(): void {
    for (const [number, block] of this.blocks) {
      if (block.addressTaken && block.index === 0) {
        throw new InputError("the address of an entry block cannot be taken", this.subject.origin);
      }
      if (!block.addressTaken || block.name !== "") continue;
      block.name = `block.${number}`;
      while (this.blocks.has(block.name)) block.name += "_";
    }
  }

  private claim(written: Name | null, start: number): Name {
    if (typeof written === "string") return written;
    const number = written ?? this.nextNumber;
    if (number < this.nextNumber) {
      this.reader.fail(`numbers must rise through a function: this one must be ${this.nextNumber} or more`, start);
    }
    this.nextNumber = number + 1;
    return number;
  }
}
