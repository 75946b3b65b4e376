/** The state of one function's legalisation. */
import type { Block } from "../ir/block.js";
import type { IrFunction } from "../ir/module.js";
import type { CallLayout } from "./abi.js";
import type { Emitter } from "./emitter.js";
import type { Values } from "./values.js";

export interface Translation {
  readonly source: IrFunction;
  /** Of the function itself. */
  readonly layout: CallLayout;
  readonly emitter: Emitter;
  readonly values: Values;
  /** By source block index: the legal block where it starts. */
  readonly blocks: readonly Block[];
}
