import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { sizeCheck } from "../../src/index.js";
import { caseNames, expectedFiles, goldenFolder, objectsAmong, recordedNames } from "./cases.js";

const advice = "if the change is meant, run 'npm run golden' and read the diff";

for (const name of caseNames()) {
  test(`golden/${name}`, (t) => {
    const files = expectedFiles(name);
    t.deepEqual(recordedNames(name).sort(), [...files.keys()].sort(), `files are missing or orphaned; ${advice}`);
    const recorded = readFileSync(join(goldenFolder, name, "sizes.json"), "utf8");
    const { inputs } = sizeCheck(objectsAmong(files), recorded, { exact: true });
    t.deepEqual(
      inputs.filter(({ failures }) => failures.length > 0),
      [],
      advice,
    );
    for (const [file, bytes] of files) {
      const encoding = file.endsWith(".o") ? "hex" : "utf8";
      t.is(bytes.toString(encoding), readFileSync(join(goldenFolder, name, file), encoding), `${file}: ${advice}`);
    }
  });
}
