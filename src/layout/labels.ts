/** The labels of a module's globals and address-taken blocks, made on demand. */
import type { Block } from "../ir/block.js";
import type { GlobalValue } from "../ir/module.js";
import type { Label } from "./program.js";

export interface ModuleLabels {
  /** By name, so a copy of a function has its original's label. */
  ofGlobal(global: GlobalValue): Label;
  /** By the names of the function and the block, which copies and legalisation keep. */
  ofBlock(block: Block): Label;
}
