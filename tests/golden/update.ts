/** `npm run golden`: records what thimble makes of each case today, and removes what no case makes. */
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { caseNames, expectedFiles, goldenFolder, recordedNames } from "./cases.js";

for (const name of caseNames()) {
  const files = expectedFiles(name);
  for (const old of recordedNames(name)) rmSync(join(goldenFolder, name, old));
  for (const [file, bytes] of files) writeFileSync(join(goldenFolder, name, file), bytes);
}
