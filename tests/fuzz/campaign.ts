/**
 * Feeds damaged inputs to the readers of the named formats, or of all. The first input for each fault is written to the
 * current folder. A hang, or memory past the cap, is a fault too.
 *
 *     node --max-old-space-size=512 dist/tests/fuzz/campaign.js FIRST COUNT [FORMAT...]
 */
import { writeFileSync } from "node:fs";
import { createContext, Script } from "node:vm";
import { formats, trialOf } from "./formats.js";

const HANG_MILLISECONDS = 10_000;
const [first, count] = process.argv.slice(2, 4).map(Number);
const names = process.argv.length > 4 ? process.argv.slice(4) : Object.keys(formats);
const [watched, scope] = [new Script("run()"), createContext()];

for (const name of names) {
  const format = formats[name]();
  const totals = { accepted: 0, refused: 0, faulty: 0 };
  const faults = new Set();
  for (let number = first; number < first + count; number++) {
    const { input, run } = trialOf(format, number);
    try {
      scope.run = run;
      totals[
        watched.runInContext(scope, { timeout: HANG_MILLISECONDS, displayErrors: false }) ? "accepted" : "refused"
      ]++;
    } catch (error) {
      totals.faulty++;
      const { message, stack } = error.errors?.at(-1) ?? error;
      const places = stack.match(/(?<=\/src\/)(?!support\/errors)[\w/-]+\.js:\d+/g) ?? [];
      if (faults.has(places[0] ?? number)) continue;
      faults.add(places[0] ?? number);
      writeFileSync(`${name}-${number}`, input);
      console.log(`${name}-${number}: ${message.slice(0, 200)} (${places.slice(0, 4).join(" < ")})`);
    }
  }
  console.log(name, totals);
  if (totals.faulty > 0) process.exitCode = 1;
}
