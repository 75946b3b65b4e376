/**
 * Where thimble and llvm-mc differ, and why thimble is right. Kinds: "only theirs" and "only ours" say who accepts a
 * pattern, "text" that the two read it differently, and "bits" that llvm-mc assembles our text to something else.
 * Each reason starts with an instruction and encoding, or a heading, of the Armv7-M Architecture Reference Manual,
 * whose section numbers change between issues.
 */
const onlyTheirs = (reason, pattern) => ({
  reason,
  kinds: ["only theirs"],
  applies: ({ theirText }) => pattern.test(theirText),
});

const listOf = (text) => /\{(.*)\}/.exec(text)[1].split(", ");

export const justifications = [
  onlyTheirs("ADD (register) T2: `d == 15 && m == 15` is unpredictable", /^add\w* pc, pc$/),
  onlyTheirs("BLX (register) T1, CMP (register) T2 and T3: pc is unpredictable", /^(blx|cmp)(eq)? .*\bpc\b/),
  onlyTheirs("Armv8-M manual, BXNS and BLXNS: sp and pc are unpredictable", /^bl?xns (sp|pc)/),
  onlyTheirs(
    "ADD (SP plus register) T3, SUB (SP minus register) T1: a result in sp allows only lsl #0 to #3",
    /^(add|sub)\S* sp, sp, \w+, (lsl #([4-9]|\d\d)|lsr|asr|ror|rrx)/,
  ),
  onlyTheirs("CPS T1: there is no A bit, and I or F is needed", /^cpsi[de] (none|a)/),
  {
    ...onlyTheirs("CPS T1: only mainline cores have FAULTMASK"),
    applies: ({ theirText, cpu }) => /^cpsi[de] i?f$/.test(theirText) && /m(0|23)$/.test(cpu),
  },
  onlyTheirs("Coprocessor instructions: 10 and 11 are the floating-point unit", /^(ld|st)c\w* p1[01],/),
  onlyTheirs("If-Then, and hints: unallocated hints are reserved, and software must not use them", /^hint/),
  onlyTheirs("VLDM T1, VSTM T1: an odd length in words is unpredictable for doubles", /^f(ld|st)m(ia|db)x/),
  onlyTheirs(
    "Use of 0b1111 as a register specifier: only plain loads may have pc as their base",
    /^(st|vst|lda|ldrex)\S* .*\[pc|^ld[cr]\S* .*\[pc(\], |.*\]!)|^v?(ld|st)m\S* pc/,
  ),
  onlyTheirs("LDRB, LDRH, LDRSB, LDRSH: byte and halfword loads cannot write sp or pc", /^ldrs?[bh]\S* (sp|pc),/),
  onlyTheirs("STR (immediate) T3 and T4, STR (register) T2: storing pc is unpredictable", /^str(eq)?(\.w)? pc,/),
  onlyTheirs("SEL, VMOV, MCR, MRC, MRRC: these cannot take sp or pc", /^(sel|vmov|mcr|mrc|mrrc)\S* .*\b(sp|pc)\b/),
  onlyTheirs(
    "MRRC, VMOV to two core registers: two results in one register are unpredictable",
    /^(vmov\S*|mrrc\S* p\d+, #\d+,) (\w+), \2,/,
  ),
  onlyTheirs("STREX T1: `d == n || d == t` is unpredictable", /^st[rl]ex\S* (\w+), (\1,|\w+, \[\1\b)/),
  onlyTheirs(
    "LDM T2, STM T2, LDMDB T1, STMDB T1: a 32-bit form needs two registers",
    /^(ld|st)m(db\w*|\w*\.w) \w+!?, \{\w+\}/,
  ),
  {
    reason: "STM T1: a written-back base that is not the lowest register is stored as an unknown value",
    kinds: ["only theirs"],
    applies: ({ theirText, bits }) => bits >>> 11 === 0b11000 && listOf(theirText).indexOf(`r${(bits >> 8) & 7}`) > 0,
  },
  {
    reason:
      "LDRD and STRD (immediate) T1: only pc is forbidden as a base; llvm-mc assembles these, and warns only when disassembling",
    kinds: ["only ours"],
    applies: ({ ourText, bits, theirBits }) => /^(ld|st)rd\S* .*\[sp/.test(ourText) && theirBits === bits,
  },
  {
    reason: "Armv8-M manual, MRS and MSR: on baseline these registers read as zero; llvm-mc assembles them too",
    kinds: ["only ours"],
    applies: ({ ourText, bits, theirBits }) => ourText.includes("lim_ns") && theirBits === bits,
  },
  {
    reason: "Subtracting zero is the same as adding it, and we print one offset for both",
    kinds: ["text", "bits"],
    applies: ({ theirText }) => /#-0\]$|^subw\w* \w+, pc, #0$/.test(theirText),
  },
  {
    reason: "POP T3, PUSH T3: these are the manual's names",
    kinds: ["text"],
    applies: ({ ourText, theirText }) => /^(pop|push)/.test(ourText) && /\[sp\], #4$|\[sp, #-4\]!$/.test(theirText),
  },
  {
    reason: "llvm-mc has names of its own for two undefined instructions",
    kinds: ["text"],
    applies: ({ bits }) => bits === 0xdefe || bits === 0xdef9,
  },
  {
    reason: "ssbb and pssbb are dsb #0 and #4; only Armv7-M and mainline name them, and not inside an IT block",
    kinds: ["text", "bits"],
    applies: ({ ourText, theirText }) => ourText.startsWith("dsb") && theirText.endsWith("ssbb"),
  },
  {
    reason: "ADR T1: `add Rd, pc, #n` is the manual's other spelling of a narrow adr; llvm-mc widens or refuses it",
    kinds: ["bits"],
    applies: ({ bits }) => bits >>> 11 === 0b10100,
  },
  {
    reason: "UDF T1 and T2: it takes a condition, which llvm-mc does not allow",
    kinds: ["text", "bits"],
    applies: ({ ourText }) => ourText.startsWith("udfeq"),
  },
  {
    reason: "MUL T1 and T2: inside an IT block the text does not say which form; both mean the same",
    kinds: ["bits"],
    applies: ({ ourText, theirBits }) => ourText.startsWith("muleq") && theirBits >> 6 === 0b0100001101,
  },
];
