/** The requests that thimble's back end cannot meet, and that show only in flags and attributes. */
import { InputError } from "../support/errors.js";
import type { Invocation } from "./arguments.js";
import { gccPath } from "./toolchain.js";

function asksForFramePointer({ compileFlags }: Invocation): boolean {
  return compileFlags.findLast((flag) => /^-f(no-)?omit-frame-pointer$/.test(flag)) === "-fno-omit-frame-pointer";
}

/** clang's frame pointers form a chain that a program can walk. GCC's, in Thumb code, do not. */
function needsFrameChain(invocation: Invocation): boolean {
  const namesChain = invocation.compileFlags.some((flag) => flag.startsWith("-mframe-chain=aapcs"));
  return asksForFramePointer(invocation) && (namesChain || !gccPath(invocation));
}

/** Throws, so that clang compiles the file. Everything else that is unsupported, the compiler refuses itself. */
export function refuseUnsupported(ir: string, invocation: Invocation): void {
  const flag = needsFrameChain(invocation)
    ? "-fno-omit-frame-pointer"
    : invocation.compileFlags.find((word) => /^-f(ropi|rwpi|emulated-tls|no-zero-initialized-in-bss)$/.test(word));
  if (flag) throw new InputError(`${flag} is not supported`);
  // An exception that passes through a function needs unwind tables for it.
  const groups = new Map([...ir.matchAll(/^attributes (#\d+) = (.*)/gm)].map(([, number, text]) => [number, text]));
  for (const [, number] of ir.matchAll(/^define .* (#\d+) /gm)) {
    const attributes = groups.get(number) ?? "";
    if (/ uwtable\b/.test(attributes) || !attributes.includes(" nounwind ")) {
      throw new InputError("C++ exceptions and unwind tables are not supported (-fno-exceptions turns them off)");
    }
  }
}

/** For a file that thimble has compiled. */
export function noteIgnoredFlags(invocation: Invocation): void {
  if (!asksForFramePointer(invocation) || invocation.compileFlags.includes("-w")) return;
  process.stderr.write("thimble: note: -fno-omit-frame-pointer has no effect; debuggers get call frames from -g\n");
}

/** The back end can do without any of these. clang knows only how to leave r9 alone. */
export function reservedRegisters({ compileFlags }: Invocation): string[] {
  return compileFlags.flatMap((flag) => {
    const name = flag.match(/^-ffixed-(.*)/)?.[1];
    if (name === undefined) return [];
    const register = { sb: "r9", sl: "r10", fp: "r11" }[name] ?? name;
    if (/^r(8|9|10|11)$/.test(register)) return register;
    throw new InputError(`${flag} is not supported: only r8 to r11 can be reserved`);
  });
}
