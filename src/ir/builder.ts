/** Appends instructions at a cursor. It folds nothing. */
import type { Block } from "./block.js";
import {
  type Instruction,
  type Opcode,
  type Predicate,
  type Prototype,
  unknownOrigin,
  type Value,
} from "./instruction.js";
import type { Signature } from "./legal.js";
import { i1, type Type, voidType } from "./types.js";

export class Builder {
  origin = unknownOrigin;

  constructor(
    public block: Block,
    /** Null means the end of the block. */
    public before: Instruction | null = null,
  ) {}

  static before(instruction: Instruction): Builder {
    const builder = new Builder(instruction.block, instruction);
    builder.origin = instruction.origin;
    return builder;
  }

  emit(op: Opcode, type: Type, operands: Value[], targets?: readonly Block[]): Instruction {
    const instruction = this.block.parent.create(op, type, operands);
    instruction.origin = this.origin;
    if (targets) instruction.targets = targets;
    return this.block.insert(instruction, this.before);
  }

  binary(op: Opcode, left: Value, right: Value): Instruction {
    return this.emit(op, left.type, [left, right]);
  }

  compare(predicate: Predicate, left: Value, right: Value): Instruction {
    const compare = this.emit(left.type.kind === "float" ? "fcmp" : "icmp", i1, [left, right]);
    compare.predicate = predicate;
    return compare;
  }

  select(condition: Value, whenTrue: Value, whenFalse: Value): Instruction {
    return this.emit("select", whenTrue.type, [condition, whenTrue, whenFalse]);
  }

  load(type: Type, address: Value, alignBytes: number, accessType = type): Instruction {
    const load = this.emit("load", type, [address]);
    load.alignBytes = alignBytes;
    load.accessType = accessType;
    return load;
  }

  store(value: Value, address: Value, alignBytes: number, accessType = value.type): Instruction {
    const store = this.emit("store", voidType, [value, address]);
    store.alignBytes = alignBytes;
    store.accessType = accessType;
    return store;
  }

  call(callee: Value, prototype: Prototype, values: readonly Value[], signature: Signature | null = null): Instruction {
    const call = this.emit("call", prototype.type.result, [callee].concat(values));
    call.detail = { kind: "call", prototype, signature };
    return call;
  }

  extract(aggregate: Value, index: number, type: Type): Instruction {
    const extract = this.emit("extractvalue", type, [aggregate]);
    extract.detail = { kind: "indices", indices: [index] };
    return extract;
  }

  jump(target: Block): Instruction {
    return this.emit("br", voidType, [], [target]);
  }

  branch(condition: Value, whenTrue: Block, whenFalse: Block): Instruction {
    return this.emit("br", voidType, [condition], [whenTrue, whenFalse]);
  }
}
