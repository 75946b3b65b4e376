/** Numbers from the System V ABI and from "ELF for the Arm Architecture". */

// biome-ignore format: a table
export const SectionType = {
  null: 0, progbits: 1, symtab: 2, strtab: 3, rela: 4, note: 7, nobits: 8, rel: 9,
  initArray: 14, finiArray: 15, preinitArray: 16, group: 17, symtabIndices: 18,
  armExidx: 0x70000001, armAttributes: 0x70000003,
} as const;

// biome-ignore format: a table
export const SectionFlag = {
  write: 1, alloc: 2, execute: 4, merge: 0x10, strings: 0x20, infoLink: 0x40, linkOrder: 0x80, group: 0x200, tls: 0x400,
  retain: 0x200000, pureCode: 0x20000000, exclude: 0x80000000,
} as const;

/** By their names without `R_ARM_`. */
// biome-ignore format: a table
export const RelocationType = {
  NONE: 0, ABS32: 2, REL32: 3, ABS16: 5, ABS8: 8, SBREL32: 9, THM_CALL: 10, THM_PC8: 11, GOTOFF32: 24, BASE_PREL: 25,
  GOT_BREL: 26, THM_JUMP24: 30, TARGET1: 38, V4BX: 40, TARGET2: 41, PREL31: 42,
  THM_MOVW_ABS_NC: 47, THM_MOVT_ABS: 48, THM_MOVW_PREL_NC: 49, THM_MOVT_PREL: 50, THM_JUMP19: 51, THM_JUMP6: 52,
  THM_ALU_PREL_11_0: 53, THM_PC12: 54, GOT_PREL: 96, THM_JUMP11: 102, THM_JUMP8: 103,
  TLS_GD32: 104, TLS_LDM32: 105, TLS_LDO32: 106, TLS_IE32: 107, TLS_LE32: 108,
  THM_ALU_ABS_G0_NC: 132, THM_ALU_ABS_G1_NC: 133, THM_ALU_ABS_G2_NC: 134, THM_ALU_ABS_G3: 135,
} as const;
