/** Well-formed IR that asks for something which thimble does not do. Ignoring it would give a different program. */
import { InputError } from "../../support/errors.js";
import type { Module } from "../module.js";
import { parseTriple } from "../triple.js";
import type { Type } from "../types.js";

const stackProtection = "stack protection; compile with -fno-stack-protector";
const branchProtection = "branch protection; compile without -mbranch-protection";

const refusedAttributes: ReadonlyMap<string, string> = new Map([
  ["cmse_nonsecure_entry", "CMSE (TrustZone) entry functions; compile this file with clang or GCC"],
  ["cmse_nonsecure_call", "CMSE (TrustZone) calls; compile this file with clang or GCC"],
  ["ssp", stackProtection],
  ["sspreq", stackProtection],
  ["sspstrong", stackProtection],
  ["sign-return-address", branchProtection],
  ["branch-target-enforcement", branchProtection],
  ["safestack", "a separate safe stack"],
  ["shadowcallstack", "a shadow call stack"],
  ["split-stack", "split stacks"],
  ["patchable-function-entry", "patchable function entries"],
  ["instrument-function-entry", "function instrumentation"],
  ["instrument-function-entry-inlined", "function instrumentation"],
  ["zero-call-used-regs", "clearing registers on return"],
  ["presplitcoroutine", "coroutines that LLVM has not lowered"],
  ["inalloca", "arguments built in place"],
  ["preallocated", "arguments built in place"],
  ["nest", "nested functions"],
  ["swiftself", "Swift's calling convention"],
  ["swifterror", "Swift's calling convention"],
  ["swiftasync", "Swift's calling convention"],
]);
const switchedOff: readonly unknown[] = ["false", "none", "skip", "0"];

export function attributeRefusal(name: string, value: string | Type): string | null {
  const feature = refusedAttributes.get(name);
  if (feature === undefined || switchedOff.includes(value)) return null;
  return `the attribute '${name}' is not supported: it asks for ${feature}`;
}

export function isSupportedConvention(name: string): boolean {
  return ["ccc", "fastcc", "coldcc", "arm_aapcscc", "arm_aapcs_vfpcc"].includes(name);
}

export function checkTarget({ triple, dataLayout, targetOrigin }: Module): void {
  const refuse = (message: string): never => {
    throw new InputError(message, targetOrigin);
  };
  const parts = dataLayout.split("-");
  if (parts.includes("E") || /^(arm|thumb)[^-]*eb/.test(triple)) refuse("big-endian code is not supported");
  if (parseTriple(triple) === null) {
    refuse(`the target '${triple}' is not a Cortex-M; make the IR with, say, --target=arm-none-eabi -mcpu=cortex-m4`);
  }
  const foreign = parts.find((part) => /^(p0?:(?!32:32)|[if]64:(?!64))/.test(part));
  if (foreign) refuse(`'${foreign}' in the data layout is not the layout of AAPCS`);
}
