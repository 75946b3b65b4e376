/** Stack slots, and the values that can be made afresh wherever they are needed. */
import type { Block } from "../ir/block.js";
import type { GlobalValue } from "../ir/module.js";

/** "incoming" and "outgoing" are the stack arguments. */
export type SlotKind = "local" | "spill" | "incoming" | "outgoing";

export class Slot {
  constructor(
    readonly kind: SlotKind,
    readonly sizeBytes: number,
    readonly alignBytes: number,
    /** Orders slots the same way on every run. */
    readonly id: number,
  ) {}
}

export type SourceKind =
  | "undefined"
  /** `value`, or for a double `value` and `highWord`. */
  | "number"
  /** `symbol` plus `value`. */
  | "address"
  | "thread-offset"
  /** The address of `slot` plus `value`. */
  | "slot-address"
  /** The stack argument at `value` in `slot`, which nothing overwrites. */
  | "slot-value";

/** Interned by `Sources`, so `===` compares them. */
export interface Source {
  readonly kind: SourceKind;
  readonly value: number;
  readonly highWord: number;
  readonly symbol: GlobalValue | Block | null;
  readonly slot: Slot | null;
}

type Anchor = GlobalValue | Block | Slot | number;

export class Sources {
  private readonly tables = new Map<Anchor, Map<number, Source>>();
  readonly undefined: Source = { kind: "undefined", value: 0, highWord: 0, symbol: null, slot: null };

  number(value: number, highWord = 0): Source {
    return this.intern("number", highWord | 0, value | 0, 0);
  }

  address(symbol: GlobalValue | Block, offsetBytes: number): Source {
    return this.intern("address", symbol, offsetBytes | 0, 0);
  }

  threadOffset(symbol: GlobalValue, offsetBytes: number): Source {
    return this.intern("thread-offset", symbol, offsetBytes, 1);
  }

  slotAddress(slot: Slot, offsetBytes: number): Source {
    return this.intern("slot-address", slot, offsetBytes | 0, 0);
  }

  slotValue(slot: Slot, offsetBytes: number): Source {
    return this.intern("slot-value", slot, offsetBytes, 1);
  }

  /** The source that is `source + amount`, if there is one. */
  shifted(source: Source, amount: number): Source | null {
    if (source.kind === "number") return this.number(source.value + amount);
    if (source.kind === "address" && source.symbol) return this.address(source.symbol, source.value + amount);
    return source.kind === "slot-address" && source.slot ? this.slotAddress(source.slot, source.value + amount) : null;
  }

  /** `variant` tells apart the two kinds that share an anchor. */
  private intern(kind: SourceKind, anchor: Anchor, value: number, variant: number): Source {
    let table = this.tables.get(anchor);
    if (!table) {
      table = new Map();
      this.tables.set(anchor, table);
    }
    const key = variant === 0 ? value : value + 0.5;
    let source = table.get(key);
    if (!source) {
      const isNumber = typeof anchor === "number";
      const slot = anchor instanceof Slot ? anchor : null;
      const symbol = isNumber || anchor instanceof Slot ? null : anchor;
      source = { kind, value, highWord: isNumber ? anchor : 0, symbol, slot };
      table.set(key, source);
    }
    return source;
  }
}

/** How far `to` lies above `from`, or null if only the linker or the frame layout will know. */
export function distanceBetween(from: Source, to: Source): number | null {
  const isOffset = from.kind === "number" || from.kind === "slot-address" || from.kind === "address";
  if (!isOffset || from.kind !== to.kind || from.symbol !== to.symbol || from.slot !== to.slot) return null;
  return (to.value - from.value) | 0;
}
