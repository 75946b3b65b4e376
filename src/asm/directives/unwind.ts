/** `.fnstart` to `.fnend`, which become an entry in `.ARM.exidx`, and one in `.ARM.extab` if that is too small. */
import { RelocationType, SectionFlag, SectionType } from "../../elf/constants.js";
import type { Label, Provenance, Section } from "../../layout/program.js";
import { InputError } from "../../support/errors.js";
import { D0, PC, S0, SP } from "../../target/registers.js";
import type { Assembler } from "../assembler.js";
import { coreMask, floatList } from "../instructions/bind.js";
import type { Part } from "../output.js";
import { FINISH, UnwindOpcodes } from "../unwind-opcodes.js";
import { Arguments, type Directive, type Directives, taking } from "./arguments.js";

const CANNOT_UNWIND = 1;
const MAX_FRAME_BYTES = 1 << 24;
const MAX_TABLE_WORDS = 256;

interface OpenFunction {
  readonly provenance: Provenance;
  readonly start: Label;
  readonly part: Part;
  readonly opcodes: UnwindOpcodes;
  /** A routine of the user's, the number of a standard one, "none" after `.cantunwind`, or null for whichever fits. */
  personality: Label | number | "none" | null;
  /** Its entry in `.ARM.extab`, once written. */
  table: Label | null;
}

/** The first byte is the top of the first word. */
function packWords(bytes: readonly number[]): number[] {
  const padded = Buffer.alloc(Math.ceil(bytes.length / 4) * 4, FINISH);
  padded.set(bytes);
  return Array.from({ length: padded.length / 4 }, (_, index) => padded.readUInt32BE(index * 4));
}

export class Unwinding {
  private current: OpenFunction | null = null;
  /** For each index section, the standard routines that it already keeps in the link. */
  private readonly routinesNamed = new Map<Section, number>();
  /** The code section that each section of tables is for. */
  private readonly owners = new Map<Section, Section>();

  constructor(private readonly assembler: Assembler) {}

  get open(): OpenFunction {
    if (!this.current) throw new InputError("this needs a `.fnstart` before it");
    if (this.current.table) throw new InputError("this must come before `.handlerdata`");
    return this.current;
  }

  start(): void {
    const { provenance, symbols, output } = this.assembler;
    if (this.current) throw new InputError("the last `.fnstart` has no `.fnend`");
    this.current = {
      provenance,
      start: symbols.here(),
      part: output.part,
      opcodes: new UnwindOpcodes(),
      personality: null,
      table: null,
    };
  }

  choosePersonality(personality: OpenFunction["personality"]): void {
    if (this.open.personality !== null)
      throw new InputError("a function takes only one of `.personality`, `.personalityindex` and `.cantunwind`");
    this.open.personality = personality;
  }

  /** Leaves the output in the table, for the handlers' data to follow. */
  startHandlerData(): void {
    const subject = this.open;
    if (subject.personality === "none") throw new InputError("a function with `.cantunwind` cannot have handlers");
    this.writeTable(subject, this.words(subject));
  }

  end(): void {
    const { output } = this.assembler;
    const subject = this.current ?? this.open;
    this.current = null;
    const words = subject.table ? [] : subject.personality === "none" ? [CANNOT_UNWIND] : this.words(subject);
    const { personality } = subject;
    if (!subject.table && personality !== "none" && personality !== 0) this.writeTable(subject, [...words, 0]);
    // GNU as makes the section even if it stays empty, and that decides its place in the link.
    if (this.assembler.dialect === "gnu") this.sectionFor(subject, ".ARM.extab", SectionType.progbits, 0);
    const index = this.sectionFor(subject, ".ARM.exidx", SectionType.armExidx, SectionFlag.linkOrder);
    index.linkedTo ??= subject.start;
    index.alignBytes = 4;
    output.enter(output.partOf(index, 0));
    if (typeof personality === "number") this.keepRoutine(index, personality);
    this.addOffsetTo(subject.start);
    if (subject.table) this.addOffsetTo(subject.table);
    else output.addInteger(BigInt(words[0]), 4);
    output.enter(subject.part);
  }

  finish(): void {
    if (this.current)
      this.assembler.errors.push(new InputError("this has no `.fnend`", this.current.provenance.origin));
  }

  /** The opcodes behind their header. Settles the personality. */
  private words(subject: OpenFunction): number[] {
    const opcodes = subject.opcodes.finish();
    subject.personality ??= opcodes.length > 3 ? 1 : 0;
    const { personality } = subject;
    const header = typeof personality !== "number" ? [] : [0x80 | personality];
    const moreWords = Math.floor((header.length + opcodes.length) / 4);
    if (personality === 0 ? opcodes.length > 3 : moreWords >= MAX_TABLE_WORDS) {
      throw new InputError(`${opcodes.length} bytes of unwinding opcodes are too many for this personality routine`);
    }
    return packWords([...header, ...(personality === 0 ? [] : [moreWords]), ...opcodes]);
  }

  private writeTable(subject: OpenFunction, words: readonly number[]): void {
    const { output, symbols } = this.assembler;
    output.enter(output.partOf(this.sectionFor(subject, ".ARM.extab", SectionType.progbits, 0), 0));
    output.align(4, 0);
    subject.table = symbols.here();
    if (subject.personality && typeof subject.personality === "object") this.addOffsetTo(subject.personality);
    for (const word of words) output.addInteger(BigInt(word), 4);
  }

  private sectionFor({ part }: OpenFunction, stem: string, type: number, flags: number): Section {
    const { name, group } = part.section;
    const { program } = this.assembler;
    const choice = { type, flags: SectionFlag.alloc | flags, group };
    const section = program.section(name === ".text" ? stem : stem + name, choice);
    // Code sections that share a name still need an index each.
    const owner = this.owners.get(section) ?? part.section;
    this.owners.set(section, owner);
    return owner === part.section
      ? section
      : program.section(section.name, { ...choice, unique: `${program.sections.indexOf(part.section)}` });
  }

  private keepRoutine(index: Section, number: number): void {
    const named = this.routinesNamed.get(index) ?? 0;
    if (named & (1 << number)) return;
    this.routinesNamed.set(index, named | (1 << number));
    const { output, symbols } = this.assembler;
    const target = symbols.label(`__aeabi_unwind_cpp_pr${number}`);
    output.add({ kind: "relocation", at: symbols.here(), type: RelocationType.NONE, target, provenance: null }, 0);
  }

  private addOffsetTo(value: Label): void {
    const { output, provenance } = this.assembler;
    output.add({ kind: "value", value, sizeBytes: 4, relocationType: RelocationType.PREL31, provenance }, 4);
  }
}

function describing(most: number, run: (opcodes: UnwindOpcodes, given: Arguments, name: string) => void): Directive {
  return (assembler, name) => {
    const given = new Arguments(assembler, name, assembler.read("Operands"), most);
    return () => run(assembler.unwinding.open.opcodes, given, name);
  };
}

function wordOffset(given: Arguments, position: number, fallback?: number): number {
  const bytes = given.integer(position, -MAX_FRAME_BYTES, MAX_FRAME_BYTES, fallback);
  return bytes % 4 === 0 ? bytes : given.refuse(position, "a multiple of 4");
}

function coreRegister(given: Arguments, position: number): number {
  const register = given.registerAt(position);
  return register >= 0 && register < PC ? register : given.refuse(position, "a core register other than pc");
}

export const unwindDirectives: Directives = {
  ".fnstart": taking(0, ({ unwinding }) => unwinding.start()),
  ".fnend": taking(0, ({ unwinding }) => unwinding.end()),
  ".cantunwind": taking(0, ({ unwinding }) => unwinding.choosePersonality("none")),
  ".personality": taking(1, ({ unwinding }, given) => unwinding.choosePersonality(given.label(0))),
  ".personalityindex": taking(1, ({ unwinding }, given) => unwinding.choosePersonality(given.integer(0, 0, 2))),
  ".handlerdata": taking(0, ({ unwinding }) => unwinding.startHandlerData()),
  ".pad": describing(1, (opcodes, given) => opcodes.pad(wordOffset(given, 0))),
  ".save .vsave": describing(1, (opcodes, given, name) => {
    const [list] = given.list;
    const registers = list?.kind === "list" ? list.registers : given.refuse(0, "a list of registers");
    if (registers[0] >= D0) opcodes.saveDoubles((floatList(registers) & 0xff) - D0, registers.length, name === ".save");
    else if (registers[0] < S0 && name === ".save") opcodes.saveCore(coreMask(registers));
    else given.refuse(0, "a list of d registers");
  }),
  ".setfp": describing(3, (opcodes, given) => {
    const base = coreRegister(given, 1);
    if (base !== SP && base !== opcodes.frameRegister)
      given.refuse(1, "sp, or the register of the last `.setfp` or `.movsp`");
    opcodes.setFramePointer(coreRegister(given, 0), base, wordOffset(given, 2, 0));
  }),
  ".movsp": describing(2, (opcodes, given) => {
    if (coreRegister(given, 0) === SP) given.refuse(0, "another register than sp");
    if (opcodes.frameRegister !== SP) throw new InputError("`.movsp` cannot follow `.setfp` or `.movsp`");
    opcodes.moveSp(coreRegister(given, 0), wordOffset(given, 1, 0));
  }),
  ".unwind_raw": describing(Number.POSITIVE_INFINITY, (opcodes, given) => {
    opcodes.add(
      given.positions.slice(1).map((position) => given.integer(position, 0, 0xff)),
      wordOffset(given, 0),
    );
  }),
};
