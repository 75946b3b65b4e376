/** What is known of the registers and the stack at one place in the code. */
import { LR, PC, SP } from "../../target/registers.js";

/** A kind and a 32-bit payload in one number, so that equal values are `===`. */
export type Value = number;

export const Kind = {
  unknown: 0,
  constant: 1,
  /** An address, as its distance from sp on entry. */
  stack: 2,
  /** What a register held on entry; lr's is the way back. */
  incoming: 3,
  /** The way back from a call that is followed as a jump. */
  link: 4,
  /** What a call leaves in lr. No real path returns through it. */
  stale: 5,
  /** A constant address plus something unknown, and a word loaded from there. */
  inTable: 6,
  tableEntry: 7,
  /** One of several constants. */
  choice: 8,
} as const;

const KIND_SCALE = 2 ** 32;
export const UNKNOWN: Value = 0;

export function makeValue(kind: number, payload: number): Value {
  return kind * KIND_SCALE + (payload >>> 0);
}

export function kindOf(value: Value): number {
  return Math.floor(value / KIND_SCALE);
}

export function plus(value: Value, amount: number): Value {
  const kind = kindOf(value);
  if (amount === 0) return value;
  return kind === Kind.constant || kind === Kind.stack ? makeValue(kind, (value | 0) + amount) : UNKNOWN;
}

/** Whether it is known not to depend on the program's data, or on sp. */
export function isFixed(value: Value): boolean {
  return kindOf(value) === Kind.constant || kindOf(value) === Kind.choice;
}

/** Forgets what differs from `other`, and tells whether anything did. */
export function joinValues(values: Value[], other: readonly Value[]): boolean {
  let changed = false;
  for (let index = 0; index < values.length; index++) {
    if (values[index] === other[index]) continue;
    const joined = isFixed(values[index]) && isFixed(other[index]) ? makeValue(Kind.choice, 0) : UNKNOWN;
    if (values[index] === joined) continue;
    values[index] = joined;
    changed = true;
  }
  return changed;
}

export class State {
  constructor(
    /** Here sp is always a stack address, and pc means nothing. */
    readonly registers: Value[] = Array.from({ length: PC + 1 }, (_, register) =>
      register === SP ? makeValue(Kind.stack, 0) : makeValue(Kind.incoming, register),
    ),
    /** The known words, by distance from sp on entry. Copies share the map, so it is replaced and never changed. */
    private slots: ReadonlyMap<number, Value> = new Map(),
    /** The lowest stack address that has been in a register other than sp. */
    private lowestTaken = Infinity,
  ) {}

  get depthBytes(): number {
    return 0 - (this.registers[SP] | 0);
  }

  copy(): State {
    return new State(this.registers.slice(), this.slots, this.lowestTaken);
  }

  /** Paths that differ in depth, or in where a fragment returns to, are kept apart. */
  context(): string {
    let context = `${this.depthBytes} ${kindOf(this.registers[LR]) === Kind.link ? this.registers[LR] : ""}`;
    for (const value of this.slots.values()) if (kindOf(value) === Kind.link) context += ` ${value}`;
    return context;
  }

  set(register: number, value: Value): void {
    this.registers[register] = value;
    if (kindOf(value) !== Kind.stack) return;
    if (register !== SP) this.lowestTaken = Math.min(this.lowestTaken, value | 0);
    else this.forget((offset) => offset < (value | 0));
  }

  load(offset: number): Value {
    return this.slots.get(offset) ?? UNKNOWN;
  }

  /** Only a whole word can be known. */
  store(offset: number, sizeBytes: number, value: Value): void {
    if (value === UNKNOWN || this.slots.get(offset) !== value)
      this.forget((slot) => slot > offset - 4 && slot < offset + sizeBytes);
    if (value !== UNKNOWN) this.slots = new Map(this.slots).set(offset, value);
  }

  /** After a call, or a store to an unknown place: variables may have changed, but not saved registers or spills. */
  forgetVariables(): void {
    const isSaved = (value: Value): boolean =>
      kindOf(value) === Kind.link || (kindOf(value) === Kind.incoming && (value | 0) >= 4);
    this.forget((offset, value) => offset >= this.lowestTaken && !isSaved(value));
  }

  /** Keeps what holds in both states, and tells whether this one changed. */
  join(other: State): boolean {
    const { slots, lowestTaken } = this;
    if (slots !== other.slots) this.forget((offset, value) => other.slots.get(offset) !== value);
    this.lowestTaken = Math.min(lowestTaken, other.lowestTaken);
    return joinValues(this.registers, other.registers) || slots !== this.slots || lowestTaken !== this.lowestTaken;
  }

  private forget(isLost: (offset: number, value: Value) => boolean): void {
    let kept: Map<number, Value> | undefined;
    for (const [offset, value] of this.slots) {
      if (!isLost(offset, value)) continue;
      kept ??= new Map(this.slots);
      kept.delete(offset);
    }
    this.slots = kept ?? this.slots;
  }
}
