/** Who refers to each label, which decides whether an object is needed and whether it may live among code. */
import { assemblyWord } from "../ir/references.js";
import { S0 } from "../target/registers.js";
import type { CodeUnit, Label, Section } from "./program.js";

interface Use {
  /** The one section that refers to it, or null if there are several. */
  section: Section | null;
  /** A section that loads its plain address into a core register, and that may hold constants. */
  loadedIn: Section | null;
}

export class References {
  private readonly uses = new Map<Label, Use>();
  private readonly pinnedNames = new Set<string>();

  /** `sharedText` is kept whenever any ordinary function is, so other sections may refer to objects in it. */
  constructor(private readonly sharedText: Section | null) {}

  addUnit({ items }: CodeUnit, section: Section, mayHoldConstants: boolean): void {
    for (const item of items) {
      if (item.kind === "instruction") {
        if (item.reference && item.reference.label.type !== "function") this.add(item.reference.label, section);
      } else if (item.kind === "literal") {
        const isPlainLoad = mayHoldConstants && item.register < S0;
        for (const { label, addend, kind } of item.words) {
          const use = label && this.add(label, section);
          if (use && isPlainLoad && addend === 0 && kind === "plain" && use.loadedIn !== (this.sharedText ?? section)) {
            use.loadedIn = section;
          }
        }
      } else if (item.kind === "assembly") {
        this.addText(item.text);
      }
    }
  }

  addFromData(label: Label): void {
    this.add(label, null);
  }

  /** Pins whatever assembly text might name. */
  addText(text: string): void {
    for (const [word, quoted] of text.matchAll(assemblyWord)) this.pinnedNames.add(quoted ?? word);
  }

  pin(label: Label): void {
    this.pinnedNames.add(label.name);
  }

  /** It must stay, and stay an ordinary object of its own. */
  isPinned(label: Label): boolean {
    return this.pinnedNames.has(label.name);
  }

  has(label: Label): boolean {
    return this.uses.has(label);
  }

  /** The code section that could hold the labelled object, if any. */
  homeOf(label: Label): Section | null {
    const use = this.uses.get(label);
    return use && (use.loadedIn === this.sharedText || use.loadedIn === use.section) ? use.loadedIn : null;
  }

  private add(label: Label, section: Section | null): Use {
    const use = this.uses.get(label) ?? { section, loadedIn: null };
    if (use.section !== section) use.section = null;
    this.uses.set(label, use);
    return use;
  }
}
