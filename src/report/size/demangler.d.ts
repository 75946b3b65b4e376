/** The package's entry needs a bundler that imports WebAssembly, so its two halves are joined by hand. */
declare module "gecko-profiler-demangle/index_bg.js" {
  export function __wbg_set_wasm(exports: unknown): void;
  export function demangle_any(name: string): string;
}
