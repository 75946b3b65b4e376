import { existsSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { frameLimits } from "../../src/cc/frames.js";
import { LINK, Project } from "./project.js";

const sources = {
  "fill.h": "\n\n__attribute__((noinline)) static int fill(int x) { volatile char a[200]; a[x] = x; return a[x]; }",
  "frames.c": `#include "fill.h"
    __attribute__((noinline)) int grow(int x) { volatile char a[x + 1]; a[x] = fill(x); return a[x]; }
    int unused(void) { return 1; }`,
  "main.c": "int grow(int); volatile int size = 4; int main(void) { return grow(size) + grow(size); }",
};

test("-fstack-usage writes beside each object, and the link step brings that up to date", (t) => {
  const project = new Project(sources);
  project.cc("-c", "main.c", "frames.c", "-fstack-usage");
  const lines = [/ject [^/]*\/fill.h:3:0:fill\t2[01]\d\tstatic$/m, /^frames.c:2:0:grow\t\d+\tdynamic$/m];
  for (const line of [...lines, /^frames.c:3:0:unused\t0\tstatic$/m]) t.regex(project.read("frames.su"), line);
  t.false(project.elf("frames.o").sections.some(({ name }) => name.startsWith(".debug")));
  t.is(project.result("main.o", "frames.o"), 8);
  for (const line of lines) t.regex(project.read("frames.su"), line);
  t.notRegex(project.read("frames.su"), /unused|main/);
  const sorted = (...names: string[]) => names.flatMap((name) => project.read(name).match(/.+/g)).sort();
  t.deepEqual(sorted("out.elf.su"), sorted("frames.su", "main.su"));
});

test("a frame past the limit is reported once, whichever compiler makes the code", (t) => {
  const project = new Project(sources);
  for (const more of [["-mlong-calls"], []]) {
    const messages = project.cc("-c", "frames.c", "-Wstack-usage=100", ...more);
    t.regex(messages, /fill.h:3: warning: the stack usage of 'fill' is 2\d\d bytes \[-Wstack-usage=100\]$/m);
    t.regex(messages, /^frames.c:2: warning: the stack usage of 'grow' might be unbounded/m);
  }
  t.is(project.link("main.c", "frames.o"), "");
  t.is(project.cc("-c", "frames.c", "-Werror=frame-larger-than=1kB"), "");
  t.like(project.attempt("-c", "frames.c", "-Werror=stack-usage=100", "-o", "refused.o"), { status: 1 });
  t.false(existsSync(join(project.folder, "refused.o")));
});

test("a frame that inlining takes past the limit is reported by the link step", (t) => {
  const project = new Project({
    "main.c": "int fill(int); volatile int size = 4; int main(void) { return fill(size) + 1; }",
    "fill.c": "int fill(int x) { volatile char a[200]; a[x] = x; return a[x]; }",
  });
  t.is(project.cc("-c", "main.c", "-Wstack-usage=100", "-Werror"), "");
  const { status, stderr } = project.attempt("startup.o", "console.o", "main.o", "fill.c", ...LINK, "-o", "out.elf");
  t.is(status, 1);
  t.regex(stderr, /^main.c:1: error: the stack usage of 'main' is 2\d\d bytes in the linked program/);
  t.false(existsSync(join(project.folder, "out.elf")));
});

test("the flags combine as GCC's do", (t) => {
  const cases = {
    "-Wstack-usage=8 -Wstack-usage=1KiB": [[1024, false]],
    "-Wstack-usage=8 -Werror=stack-usage": [[8, true]],
    "-Werror=stack-usage=8 -Wno-error": [[8, true]],
    "-Wno-error=stack-usage= -Werror -Wstack-usage=8": [[8, false]],
    "-Wframe-larger-than=2kB -Werror": [[2000, true]],
    "-Wstack-usage=8 -Wno-stack-usage": [],
    "-Werror=stack-usage=8 -w": [],
  };
  for (const [flags, expected] of Object.entries(cases)) {
    const limits = frameLimits(flags.split(" ")).map(({ bytes, isError }) => [bytes, isError]);
    t.deepEqual(limits, expected, flags);
  }
});
