/** What `-Wa,` options mean for the assembly inside C and C++ files. */
import { isListingOption } from "../driver/listing.js";
import { InputError } from "../support/errors.js";
import type { Invocation } from "./arguments.js";

/** Those that cannot change what inline assembly means, or that ask for what is done anyway. */
const INERT_FLAG =
  /^(-m(thumb|thumb-interwork|implicit-it=\w+|(no-)?warn-\w+)|-[gW]|-EL|--?gdwarf.*|--(no-?)?(warn|execstack|fatal-warnings|pad-sections|compress-debug-sections.*))$/s;

/** Each with its value, as `--defsym=X=1` or `-Ifolder`. */
function joined({ assemblerFlags }: Invocation): string[] {
  return assemblerFlags.flatMap((flag, at) => {
    if (/^(--?defsym|-I)$/.test(assemblerFlags[at - 1] ?? "")) return [];
    return flag === "-I"
      ? flag + assemblerFlags[at + 1]
      : /^--?defsym$/.test(flag)
        ? `${flag}=${assemblerFlags[at + 1]}`
        : flag;
  });
}

/** For `.include` and `.incbin`. GCC passes its own `-I` on. */
export function assemblerFolders(invocation: Invocation): string[] {
  return [...invocation.compileFlags, ...joined(invocation)].filter((flag) => flag.startsWith("-I"));
}

/** `--defsym` becomes top-level assembly. A file that has no assembly has no use for any of the options. */
export function withAssemblerFlags(ir: string, invocation: Invocation): string {
  const flags = joined(invocation).filter(
    (flag) => !INERT_FLAG.test(flag) && !isListingOption(flag) && !flag.startsWith("-I"),
  );
  if (flags.length === 0 || !/^module asm | asm (\w+ )*"/m.test(ir)) return ir;
  const definitions = flags.map((flag) => {
    const [, name, value] = /^--?defsym=([\w.$]+)=(-?\w+)$/.exec(flag) ?? [];
    if (!name) throw new InputError(`-Wa,${flag} is not supported for inline assembly`);
    return `module asm ".set ${name}, ${value}"\n`;
  });
  return ir.replace(/^target triple = .*\n/m, (line) => line + definitions.join(""));
}
