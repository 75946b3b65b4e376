/** Symbols' names: for people to read, and for matching one build with the next. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import * as demangler from "gecko-profiler-demangle/index_bg.js";
import { packagePath } from "../../support/package-files.js";

/** Node has it, but only the browser's type library describes it. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => { exports: { __wbindgen_start(): void } };
};

const OUTLINED = /^(outlined\.|OUTLINED_FUNCTION_)\d/;
const MERGED = /^thimble\.helper\b|\.merged(\.\d+)*$/;
const VENEER = /^__.+_veneer$|^__Thumb\w*Thunk_/;
/** Numbers that make a name unique, and the marks of GCC's and LLVM's clones. */
const GENERATED_SUFFIX = /(?<=.)\.(\d+|constprop|isra|part|cold|lto_priv|llvm|specialized|__uniq)(?=\.|$)/g;

let isDemanglerLoaded = false;

function loadDemangler(): void {
  const path = createRequire(packagePath("package.json")).resolve("gecko-profiler-demangle/index_bg.wasm");
  const { exports } = new WebAssembly.Instance(new WebAssembly.Module(readFileSync(path)), {
    "./index_bg.js": demangler,
  });
  demangler.__wbg_set_wasm(exports);
  exports.__wbindgen_start();
  isDemanglerLoaded = true;
}

/** C++ and Rust; any other name stays as it is. */
export function demangle(symbol: string): string {
  if (!/^_[ZR]/.test(symbol)) return symbol;
  if (!isDemanglerLoaded) loadDemangler();
  return demangler.demangle_any(symbol);
}

export function isOutlined(symbol: string): boolean {
  return OUTLINED.test(symbol);
}

export function kindOfFunction(symbol: string): "function" | "shared" | "veneer" {
  return isOutlined(symbol) || MERGED.test(symbol) ? "shared" : VENEER.test(symbol) ? "veneer" : "function";
}

/** What a symbol is called in differences and golden files: without what a compiler numbers afresh in each build. */
export function stableName(symbol: string): string {
  if (isOutlined(symbol)) return "[outlined code]";
  if (MERGED.test(symbol)) return "[merged code]";
  return symbol.startsWith("[") ? symbol : symbol.replace(GENERATED_SUFFIX, "");
}

/** `name` is what a user gave: mangled, demangled, or demangled without its parameters. */
export function isCalled(symbol: string, name: string): boolean {
  const readable = demangle(symbol);
  return [symbol, readable, stableName(symbol)].includes(name) || readable.startsWith(`${name}(`);
}
