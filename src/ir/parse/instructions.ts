/** Instructions other than calls. Only what is needed to find a result's type is checked here; the verifier does the rest. */
import { present } from "../../support/errors.js";
import type { Block } from "../block.js";
import { isSameValue, wordConstant } from "../constants.js";
import {
  type Detail,
  Flag,
  type Instruction,
  type Opcode,
  type Ordering,
  type Predicate,
  type Value,
} from "../instruction.js";
import { i1, pointerType, storeBytes, structType, type Type, vectorType, voidType } from "../types.js";
import {
  allowedFlags,
  comparisonType,
  describeType,
  FAST_MATH_FLAGS,
  laneCount,
  laneType,
  memberType,
} from "../typing.js";
import { checkedAlignment } from "./attributes.js";
import type { Reader } from "./reader.js";
import { type Name, readName } from "./tokens.js";
import { type CastOpcode, castOpcode, type Operand, resolve } from "./values.js";

export type FlagWord = keyof typeof Flag | "fast";
type Flags = readonly FlagWord[];
type Atomicity = Extract<Detail, { kind: "atomic" }>;
type Incoming = { readonly operand: Operand; readonly block: Block; readonly start: number };

const flagBits: ReadonlyMap<string, number> = new Map([...Object.entries(Flag), ["fast", FAST_MATH_FLAGS]]);
/** Up to this many, searching a list is quicker than building a map. */
const SHORT_LIST = 8;

export function flagsOf(words: Flags): number {
  let flags = 0;
  for (let index = 0; index < words.length; index++) flags |= flagBits.get(words[index]) ?? 0;
  return flags;
}

function create(reader: Reader, op: Opcode, type: Type, operands: Value[], flags = 0): Instruction {
  const instruction = present(reader.scope).subject.create(op, type, operands);
  instruction.flags = flags;
  return instruction;
}

function controlActions(reader: Reader) {
  function terminator(op: Opcode, operands: Value[], targets: readonly Block[]): Instruction {
    const instruction = create(reader, op, voidType, operands);
    instruction.targets = targets;
    return instruction;
  }

  return {
    Target: (name: Name, start: number): Block => present(reader.scope).block(name, start),
    Instruction_jump: (target: Block): Instruction => terminator("br", [], [target]),
    Instruction_branch: (test: Value, then: Block, other: Block): Instruction =>
      terminator("br", [test], [then, other]),
    Instruction_leave: (): Instruction => create(reader, "ret", voidType, []),
    Instruction_return: (value: Value): Instruction => create(reader, "ret", voidType, [value]),
    Instruction_unreachable: (): Instruction => create(reader, "unreachable", voidType, []),
    // Without `invoke` there is no exception to pass on. rustc leaves such blocks behind even with panic=abort.
    Instruction_resume: (): Instruction => create(reader, "unreachable", voidType, []),
    Instruction_indirect: (address: Value, targets: readonly Block[]): Instruction =>
      terminator("indirectbr", [address], targets),

    Instruction_switch: (value: Value, other: Block, cases: readonly (readonly [Value, Block])[]): Instruction =>
      terminator("switch", [value, ...cases.map((pair) => pair[0])], [other, ...cases.map((pair) => pair[1])]),

    Instruction_exception: (op: string, start: number): Instruction =>
      reader.fail(
        `'${op}' is not supported: thimble has no exceptions; use -fno-exceptions (Rust: panic=abort)`,
        start,
      ),

    Incoming: (operand: Operand, name: Name, start: number): Incoming => ({
      operand,
      block: present(reader.scope).block(name, start),
      start,
    }),

    /** The text has an entry for each edge; we keep one for each predecessor. */
    Instruction_phi(flags: Flags, type: Type, entries: readonly Incoming[]): Instruction {
      const operands: Value[] = [];
      const blocks: Block[] = [];
      const positions = entries.length > SHORT_LIST ? new Map<Block, number>() : null;
      for (let index = 0; index < entries.length; index++) {
        const { operand, block, start } = entries[index];
        const value = resolve(reader, type, operand, start);
        const earlier = positions === null ? blocks.indexOf(block) : (positions.get(block) ?? -1);
        if (earlier < 0) {
          positions?.set(block, blocks.length);
          operands.push(value);
          blocks.push(block);
        } else if (!isSameValue(operands[earlier], value)) {
          reader.fail("this phi has two different values for one predecessor", start);
        }
      }
      const phi = create(reader, "phi", type, operands, flagsOf(flags));
      phi.targets = blocks;
      return phi;
    },
  };
}

function memoryActions(reader: Reader) {
  function access(instruction: Instruction, type: Type, atomicity: Atomicity | null, alignBytes: number): Instruction {
    instruction.accessType = type;
    instruction.detail = atomicity;
    instruction.alignBytes = alignBytes;
    return instruction;
  }

  function checkAtomic(isAtomic: boolean, atomicity: Atomicity | null, start: number): void {
    if (isAtomic !== (atomicity !== null)) reader.fail("'atomic' and an ordering must come together", start);
  }

  return {
    Alignment: (bytes: number, start: number): number => checkedAlignment(reader, bytes, start),

    Atomicity: (scope: string | null, ordering: Ordering): Atomicity => ({
      kind: "atomic",
      ordering,
      failureOrdering: null,
      singleThread: scope === "singlethread",
      operation: "",
    }),

    Instruction_load(
      isAtomic: boolean,
      isVolatile: boolean,
      type: Type,
      address: Value,
      atomicity: Atomicity | null,
      alignBytes: number | null,
      start: number,
    ): Instruction {
      checkAtomic(isAtomic, atomicity, start);
      const load = create(reader, "load", type, [address], isVolatile ? Flag.volatile : 0);
      return access(load, type, atomicity, alignBytes ?? type.alignBytes);
    },

    Instruction_store(
      isAtomic: boolean,
      isVolatile: boolean,
      value: Value,
      address: Value,
      atomicity: Atomicity | null,
      alignBytes: number | null,
      start: number,
    ): Instruction {
      checkAtomic(isAtomic, atomicity, start);
      const store = create(reader, "store", voidType, [value, address], isVolatile ? Flag.volatile : 0);
      return access(store, value.type, atomicity, alignBytes ?? value.type.alignBytes);
    },

    Instruction_alloca: (type: Type, count: Value | null, alignBytes: number | null): Instruction =>
      access(
        create(reader, "alloca", pointerType, [count ?? wordConstant(1)]),
        type,
        null,
        alignBytes ?? type.alignBytes,
      ),

    Instruction_element(flags: Flags, accessType: Type, operands: readonly Value[]): Instruction {
      let type: Type = pointerType;
      for (let index = 0; index < operands.length; index++) {
        const lanes = laneCount(operands[index].type);
        if (lanes > 0) type = vectorType(pointerType, lanes);
      }
      return access(create(reader, "getelementptr", type, operands.slice(), flagsOf(flags)), accessType, null, 0);
    },

    Instruction_fence: (atomicity: Atomicity): Instruction =>
      access(create(reader, "fence", voidType, []), voidType, atomicity, 0),

    Instruction_exchange(
      flags: Flags,
      address: Value,
      expected: Value,
      value: Value,
      atomicity: Atomicity,
      failureOrdering: Ordering,
      alignBytes: number | null,
    ): Instruction {
      const { type } = value;
      const exchange = create(reader, "cmpxchg", structType([type, i1]), [address, expected, value], flagsOf(flags));
      return access(exchange, type, { ...atomicity, failureOrdering }, alignBytes ?? storeBytes(type));
    },

    Instruction_update(
      flags: Flags,
      operation: string,
      address: Value,
      value: Value,
      atomicity: Atomicity,
      alignBytes: number | null,
    ): Instruction {
      const update = create(reader, "atomicrmw", value.type, [address, value], flagsOf(flags));
      return access(update, value.type, { ...atomicity, operation }, alignBytes ?? storeBytes(value.type));
    },

    Instruction_argument: (list: Value, type: Type): Instruction => create(reader, "va_arg", type, [list]),
  };
}

function computeActions(reader: Reader) {
  function compare(
    op: Opcode,
    flags: Flags,
    predicate: Predicate,
    left: Value,
    right: Operand,
    start: number,
  ): Instruction {
    const operands = [left, resolve(reader, left.type, right, start)];
    const instruction = create(reader, op, comparisonType(left.type), operands, flagsOf(flags));
    instruction.predicate = predicate;
    return instruction;
  }

  function indexed(op: Opcode, type: Type, operands: Value[], indices: readonly number[]): Instruction {
    const instruction = create(reader, op, type, operands);
    instruction.detail = { kind: "indices", indices };
    return instruction;
  }

  return {
    Instruction_binary: (op: Opcode, flags: Flags, left: Value, right: Operand, start: number): Instruction =>
      create(reader, op, left.type, [left, resolve(reader, left.type, right, start)], flagsOf(flags)),
    Instruction_unary: (op: Opcode, flags: Flags, value: Value): Instruction =>
      create(reader, op, value.type, [value], flagsOf(flags)),
    Instruction_select: (flags: Flags, condition: Value, whenTrue: Value, whenFalse: Value): Instruction =>
      create(reader, "select", whenTrue.type, [condition, whenTrue, whenFalse], flagsOf(flags)),
    Instruction_icmp: (flags: Flags, predicate: Predicate, left: Value, right: Operand, start: number): Instruction =>
      compare("icmp", flags, predicate, left, right, start),
    Instruction_fcmp: (flags: Flags, predicate: Predicate, left: Value, right: Operand, start: number): Instruction =>
      compare("fcmp", flags, predicate, left, right, start),

    Instruction_cast(written: CastOpcode, flags: Flags, value: Value, type: Type): Instruction {
      const cast = create(reader, castOpcode(written), type, [value], flagsOf(flags));
      if (written === "bitcast" && type === pointerType && value.type === type)
        present(reader.scope).pointerCasts.push(cast);
      return cast;
    },

    Instruction_extract(aggregate: Value, indices: readonly number[], start: number): Instruction {
      const type = memberType(aggregate.type, indices);
      if (type === null) reader.fail(`${describeType(aggregate.type)} has no member ${indices.join(", ")}`, start);
      return indexed("extractvalue", type, [aggregate], indices);
    },

    Instruction_insert: (aggregate: Value, member: Value, indices: readonly number[]): Instruction =>
      indexed("insertvalue", aggregate.type, [aggregate, member], indices),

    Instruction_extractLane: (vector: Value, index: Value): Instruction =>
      create(reader, "extractelement", laneType(vector.type), [vector, index]),

    Instruction_changeLanes(op: Opcode, vector: Value, other: Value, choice: Value): Instruction {
      const lanes = laneCount((op === "shufflevector" ? choice : vector).type);
      return create(reader, op, lanes > 0 ? vectorType(laneType(vector.type), lanes) : vector.type, [
        vector,
        other,
        choice,
      ]);
    },
  };
}

export function instructionActions(reader: Reader) {
  return {
    ...controlActions(reader),
    ...memoryActions(reader),
    ...computeActions(reader),

    label(start: number, end: number): null {
      present(reader.scope).openBlock(readName(reader, start, end - 1), start);
      return null;
    },

    Statement_instruction(
      name: Name | null,
      instruction: Instruction | null,
      attachments: readonly (number | null)[],
      start: number,
    ): null {
      const scope = present(reader.scope);
      if (instruction === null) return null;
      if (instruction.flags !== 0 && (instruction.flags & ~allowedFlags(instruction)) !== 0) {
        reader.fail(`this ${instruction.op} has a flag that does not apply to it`, start);
      }
      let debugNode = -1;
      for (let index = 0; index < attachments.length; index++) debugNode = attachments[index] ?? debugNode;
      instruction.origin = reader.origin(start, debugNode);
      scope.append(name, instruction, start);
      return null;
    },
  };
}
