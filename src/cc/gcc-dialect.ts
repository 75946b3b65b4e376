/** What makes clang read a project that was written for GCC as GCC does. */
import { InputError } from "../support/errors.js";

const FRAME_FLAG = /^-W(no-)?(error=)?(stack-usage|frame-larger-than)\b/;

/** How the names of GCC's options start that steer only its optimiser, its analyser or its messages. */
// biome-ignore format: a list
const tuningFamilies = [
  "aggressive-loop", "allow-store-data-races", "analyzer", "caller-saves", "code-hoisting", "conserve-stack",
  "crossjumping", "cse", "cyclomatic-complexity", "dce", "dse", "lifetime-dse", "defer-pop", "delayed-branch", "devirtualize",
  "diagnostics-show-caret", "dump", "early-inlining", "fat-lto-objects", "forward-propagate", "function-cse", "gcse",
  "guess-branch-probability", "if-conversion2?", "indirect-inlining", "inline-functions-called-once",
  "inline-small-functions", "ipa", "ira", "isolate", "live-range-shrinkage", "lto", "move-loop", "opt-info",
  "optimize-strlen", "partial", "peephole2?", "printf-return-value", "reorder", "sched(ule)?", "section-anchors",
  "shrink-wrap", "split-wide-types", "store-merging", "thread-jumps", "track-macro-expansion", "tree",
  "use-linker-plugin", "var-tracking", "whole-program",
];

/** GCC's options that clang refuses or ignores, with what to give it instead. Those with nothing only tune GCC's code. */
const translations: readonly (readonly [RegExp, readonly string[]])[] = [
  [/^-fsingle-precision-constant$/, ["-Xclang", "-cl-single-precision-constant"]],
  [/^-fstrict-volatile-bitfields$/, ["-faapcs-bitfield-width"]],
  [/^-fno-strict-volatile-bitfields$/, ["-fno-aapcs-bitfield-width"]],
  [
    /^-fno-tree-loop-distribute-patterns$/,
    ["memcpy", "memmove", "memset", "strlen"].map((name) => `-fno-builtin-${name}`),
  ],
  [/^-ffixed-(r9|sb)$/, ["-ffixed-r9"]],
  // These two are thimble's own work.
  [/^-ffixed-(r\d+|sl|fp)$/, []],
  [FRAME_FLAG, []],
  [/^-g(no-)?statement-frontiers$/, []],
  [/^-mpure-code$/, ["-mexecute-only"]],
  [/^-m(no-)?(thumb-interwork|slow-flash-data|sched-prolog|fix-cortex-m3-ldrd|asm-syntax-unified)$/, []],
  [/^-(m(fpu=auto|abi=aapcs|apcs-frame|apcs|fp16-format=ieee)|fabi-version=0)$/, []],
  [new RegExp(`^-f(no-)?(${tuningFamilies.join("|")})\\b`), []],
  [/^(--(param|oslib|crt0)=|--?specs=|-B|-fcallgraph-info|-pass-exit-codes$|-save-temps)/, []],
];

export function translateFlags(flags: readonly string[]): string[] {
  // These change what the program does, yet clang accepts them and does nothing.
  const ignored = flags.find((flag) => /^-(pg?|f(unsigned|no-signed)-bitfields|fstack-check(=(?!no).*)?)$/.test(flag));
  if (ignored) throw new InputError(`${ignored} is not supported`);
  return flags.flatMap((flag) => translations.find(([pattern]) => pattern.test(flag))?.[1] ?? flag);
}

/** GCC's `int32_t` is `long`, which shows in format strings and in C++ symbols, and its fast types are all words. */
const typeDefinitions = Object.entries({
  __INT32_TYPE__: "long int",
  __UINT32_TYPE__: "long unsigned int",
  __INT_LEAST32_TYPE__: "long int",
  __UINT_LEAST32_TYPE__: "long unsigned int",
  __INT32_MAX__: "0x7fffffffL",
  __UINT32_MAX__: "0xffffffffUL",
  __INT32_C_SUFFIX__: "L",
  __UINT32_C_SUFFIX__: "UL",
  "__INT32_C(c)": "c##L",
  "__UINT32_C(c)": "c##UL",
  ...Object.fromEntries(
    [8, 16].flatMap((bits) => [
      [`__INT_FAST${bits}_TYPE__`, "int"],
      [`__INT_FAST${bits}_MAX__`, "0x7fffffff"],
      [`__INT_FAST${bits}_WIDTH__`, "32"],
      [`__UINT_FAST${bits}_TYPE__`, "unsigned int"],
      [`__UINT_FAST${bits}_MAX__`, "0xffffffffU"],
    ]),
  ),
  __WINT_TYPE__: "unsigned int",
  __WINT_MIN__: "0U",
  __WINT_MAX__: "0xffffffffU",
}).flatMap(([name, value]) => [`-U${name.replace("(c)", "")}`, `-D${name}=${value}`]);

/** Errors in clang that GCC 13 and earlier only warn of. */
const lenientDiagnostics = [
  "implicit-function-declaration",
  "implicit-int",
  "int-conversion",
  "return-mismatch",
  "incompatible-pointer-types",
  "incompatible-function-pointer-types",
];

/** These come before the user's flags, which can override them. */
export const gccDefaults: readonly string[] = [
  "-fshort-enums",
  ...typeDefinitions,
  "-Wno-unknown-warning-option",
  ...lenientDiagnostics.map((name) => `-Wno-error=${name}`),
];

/** These come after them. A project that is free of GCC's warnings is seldom free of clang's. */
export const gccOverrides: readonly string[] = ["-Wno-error", "-Wno-ignored-optimization-argument"];
