/** The labels of a module's globals and address-taken blocks, made on demand. */
import type { Block } from "../ir/block.js";
import type { GlobalValue } from "../ir/module.js";
import { Label } from "./program.js";

export interface ModuleLabels {
  /** By name, so a copy of a function has its original's label. */
  ofGlobal(global: GlobalValue): Label;
  /** By the names of the function and the block, which copies and legalisation keep. */
  ofBlock(block: Block): Label;
}

/** Labels get their binding, type and visibility when the program is built, since passes may still change those. */
export class LabelTable implements ModuleLabels {
  private readonly globals = new Map<string, Label>();
  private readonly blocks = new Map<string, Label>();

  ofGlobal(global: GlobalValue): Label {
    let label = this.globals.get(global.name);
    if (!label) {
      label = new Label(global.linkage === "private" ? `.L${global.name}` : global.name);
      this.globals.set(global.name, label);
    }
    return label;
  }

  ofBlock(block: Block): Label {
    const key = `${block.parent.name}\0${block.name}`;
    let label = this.blocks.get(key);
    if (!label) {
      label = new Label(`.L$block${this.blocks.size}`);
      this.blocks.set(key, label);
    }
    return label;
  }
}
