/**
 * Feeds damaged inputs to the readers of the named formats, or of all. The first input for each fault is written to the
 * current folder. A hang, or memory past the cap, is a fault too.
 *
 *     node --max-old-space-size=512 dist/tests/fuzz/campaign.js FIRST COUNT [FORMAT...]
 */
import { writeFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
import { formats, trialOf } from "./formats.js";

/** Starting a watchdog costs more than most inputs do, so one watches as many as start within a turn. */
const TURN_MILLISECONDS = 1000;
const HANG_MILLISECONDS = 60_000;
const [first, count] = process.argv.slice(2, 4).map(Number);
const names = process.argv.length > 4 ? process.argv.slice(4) : Object.keys(formats);

function examine(name: string): void {
  const format = formats[name]();
  const totals = { accepted: 0, refused: 0, faulty: 0 };
  const faults = new Set();
  let number = first;
  const turn = (): void => {
    for (const end = Date.now() + TURN_MILLISECONDS; number < first + count && Date.now() < end; number++)
      totals[trialOf(format, number).run() ? "accepted" : "refused"]++;
  };
  const noteFault = ({ message, stack }): void => {
    const places = stack.match(/(?<=\/src\/)(?!support\/errors)[\w/-]+\.js:\d+/g) ?? [];
    if (faults.has(places[0] ?? number)) return;
    faults.add(places[0] ?? number);
    writeFileSync(`${name}-${number}`, trialOf(format, number).input);
    console.log(`${name}-${number}: ${message.slice(0, 200)} (${places.slice(0, 4).join(" < ")})`);
  };
  while (number < first + count) {
    try {
      runInNewContext("turn()", { turn }, { timeout: HANG_MILLISECONDS, displayErrors: false });
    } catch (error) {
      noteFault(error.errors?.at(-1) ?? error);
      totals.faulty++;
      number++;
    }
  }
  console.log(name, totals);
  if (totals.faulty > 0) process.exitCode = 1;
}

names.forEach(examine);
