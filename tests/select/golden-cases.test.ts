/** What the golden cases for selection and block order are there to show, and that they run. */
import { readFileSync } from "node:fs";
import test from "ava";
import { packagePath } from "../../src/support/package-files.js";
import { branchyDriver } from "../refine/branchy-programs.js";
import { m0, m4 } from "../support/machines.js";
import { gccObject } from "../support/peers.js";
import { functionCode, sameAsLlc } from "../support/programs.js";

const inputOf = (name) => readFileSync(packagePath(`golden/${name}/input.ll`), "utf8");
const options = { disable: ["merge-functions", "extract", "reroll", "outline"] };
const listing = (name, subject, machine) => functionCode(inputOf(name), subject, machine, options).listing;

for (const machine of [m0, m4]) {
  for (const name of ["no-speed-trades", "divide-and-clamp", "flag-tricks", "early-exits"]) {
    test(`${name} runs as through llc on ${machine.name}`, (t) => {
      let count = 0;
      const module = inputOf(name).replace(/^define i32 @\w+/gm, () => `define i32 @f${count++}`);
      sameAsLlc(t, module, machine, { companions: [gccObject(branchyDriver(count), machine)] });
    });
  }

  test(`no bytes are spent on speed on ${machine.name}`, (t) => {
    t.regex(listing("no-speed-trades", "tenth", machine), /udiv|__aeabi_uidiv/);
    t.notRegex(listing("no-speed-trades", "copy_word", machine), /memcpy/);
    t.regex(listing("no-speed-trades", "copy_bytes", m0), /memcpy/);
  });

  test(`a quotient and its remainder take one division on ${machine.name}`, (t) => {
    const operations = listing("divide-and-clamp", "divide_once", machine).match(/udiv|uidiv\w*|mul\w*|mls/g);
    t.deepEqual([...operations], machine === m0 ? ["uidivmod"] : ["udiv", "mls"]);
  });

  test(`a test takes one narrow instruction on ${machine.name}`, (t) => {
    t.regex(listing("flag-tricks", "one_bit", machine), /^lsls r\d, r0, #21\nb(mi|pl) /);
    t.regex(listing("flag-tricks", "low_bits", machine), /^lsls r\d, r0, #22\nb(eq|ne) /);
    t.regex(listing("flag-tricks", "common_bits", machine), /^(tst|ands) r0, r1\nb(eq|ne) /);
    t.regex(listing("flag-tricks", "minus_one", machine), /^adds r\d, (r0, )?#1\nb(eq|ne) /);
    t.is(listing("flag-tricks", "three_ways", machine).match(/cmp/g).length, 1);
  });

  test(`early exits take short branches, and constants stay off the stack, on ${machine.name}`, (t) => {
    const code = listing("early-exits", "checked", machine);
    t.notRegex(code, /^b(eq|ne|hi|ls)\.w|\[sp/m);
    t.true((code.match(/^b(\.w|\.n)? /gm) ?? []).length <= 1);
  });
}

test("clamps saturate", (t) => {
  t.regex(listing("divide-and-clamp", "to_sample", m4), /^ssat r0, #8, r0\nbx lr$/);
  t.regex(listing("divide-and-clamp", "to_pixel", m4), /^usat r0, #8, r0\nbx lr$/);
});
