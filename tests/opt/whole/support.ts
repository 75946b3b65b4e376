import { optimizeToText } from "../../../src/driver/optimize.js";

/** The verified IR after the named passes. */
export function after(passes, text, options = {}) {
  return optimizeToText([{ name: "test.ll", text }], { cpu: "cortex-m0", verify: true, ...options }, passes.split(","));
}

/** The text of one definition. */
export function body(text, name) {
  return text.match(new RegExp(`^define [^\\n]*@${name}\\([\\s\\S]*?^}`, "m"))?.[0] ?? "";
}
