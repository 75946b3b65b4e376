/**
 * Files that ship with thimble. Only this module uses `import.meta`: the command's bundle lies at the same depth as
 * this file's compiled form, so one relative path serves both.
 */
import { fileURLToPath } from "node:url";

/** `relative` starts at the package's root, as in "targets/boards.json". */
export function packagePath(relative: string): string {
  return fileURLToPath(new URL(`../../../${relative}`, import.meta.url));
}
