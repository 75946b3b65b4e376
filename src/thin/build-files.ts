/** Ninja files and depfiles, in which users' file names stay text. */
import { InputError } from "../support/errors.js";
import { joinWords } from "../support/words.js";

function checkedPath(path: string, where: string): string {
  if (/\p{Cc}/u.test(path))
    throw new InputError(`${where} cannot name ${JSON.stringify(path)}, which has a control character`);
  return path;
}

/** In Make's syntax, as clang writes it. */
export function depfileText(outputs: readonly string[], inputs: readonly string[]): string {
  const spell = (path: string): string =>
    checkedPath(path, "a depfile")
      .replace(/(\\*)([ #:])/g, "$1$1\\$2")
      .replaceAll("$", "$$$$");
  return `${outputs.map(spell).join(" ")}:${inputs.map((path) => ` \\\n  ${spell(path)}`).join("")}\n`;
}

export interface NinjaModule {
  readonly source: string;
  readonly summary: string;
  readonly plan: string;
  readonly object: string;
  /** The sources that it imports from. */
  readonly imports: readonly string[];
  readonly summarizeFlags: readonly string[];
}

/** Its paths are absolute, or relative to the Ninja file's folder. */
export interface NinjaBuild {
  /** The words that start thimble. */
  readonly command: readonly string[];
  readonly file: string;
  readonly modules: readonly NinjaModule[];
  readonly linkFlags: readonly string[];
  /** What the link reads besides the summaries. */
  readonly linkInputs: readonly string[];
  readonly compileFlags: readonly string[];
}

const ninjaText = (text: string): string => checkedPath(text, "a Ninja file").replaceAll("$", "$$$$");
/** Ninja has no escape for a bar, but expands variables in paths. */
const ninjaPath = (path: string): string => ninjaText(path).replace(/[ :]/g, "$$$&").replaceAll("|", "$\x7bbar}");
/** So that it is taken for neither an option nor a response file. */
const asOperand = (path: string): string => (/^[-@]/.test(path) ? `./${path}` : path);

function edge(
  rule: string,
  outputs: readonly string[],
  inputs: readonly string[],
  words: readonly string[],
  ordered: readonly string[] = [],
): string {
  const list = (paths: readonly string[]): string => paths.map(ninjaPath).join(" ");
  const after = ordered.length > 0 ? ` || ${list(ordered)}` : "";
  return `build ${list(outputs)}: ${rule} ${list(inputs)}${after}\n  words = ${ninjaText(joinWords(words))}\n`;
}

const RULES = `rule summarize
  command = $thimble thin summarize $words
  description = summarize $in

# It leaves unchanged plans alone, and writes this file again if the imports change.
rule link
  command = $thimble thin link @link.rsp
  description = thin link
  rspfile = link.rsp
  rspfile_content = $words
  generator = 1
  restat = 1

# Imported files come after ||: the plan has the hash of what is taken from them, so other edits to them do not matter.
rule compile
  command = $thimble thin compile $words
  description = compile $out
`;

export function ninjaFile({ command, file, modules, linkFlags, linkInputs, compileFlags }: NinjaBuild): string {
  const summaries = modules.map(({ summary }) => summary);
  const steps = modules.map(({ source, summary, plan, object, imports, summarizeFlags }) => {
    const summarizeWords = [asOperand(source), "-o", asOperand(summary), ...summarizeFlags];
    const compileWords = [asOperand(source), "--plan", asOperand(plan), "-o", asOperand(object), ...compileFlags];
    return (
      edge("summarize", [summary], [source], summarizeWords) +
      edge("compile", [object], [source, plan], compileWords, imports)
    );
  });
  const linkWords = [...summaries.map(asOperand), ...linkFlags, ...compileFlags];
  return [
    `# Written by thimble thin link --ninja.\nbar = |\nthimble = ${ninjaText(joinWords(command))}\n`,
    RULES,
    edge("link", [file, ...modules.map(({ plan }) => plan)], [...summaries, ...linkInputs], linkWords),
    ...steps,
  ].join("\n");
}
