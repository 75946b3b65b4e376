/** The package as users get it: packed or from git, installed outside the checkout. */
import { copyFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import test from "ava";
import { assemble, compile, InputError, optimize } from "../src/index.js";
import { packagePath } from "../src/support/package-files.js";
import { scratchFolder, tool } from "./support/tools.js";

// Coverage of npm, and of another copy of thimble, would only cost time.
process.env.NODE_V8_COVERAGE = "";

const root = packagePath("");
const primes = /^primes below 30:\n 2 3 5 .* 29\n$/;

/** The files that a commit would hold, with no build among them. */
function copyOfSources(): string {
  const cwd = scratchFolder();
  const isSource = (path: string) => !/^(node_modules|dist|coverage|\.git)$/.test(path.slice(root.length));
  cpSync(root, cwd, { recursive: true, filter: isSource });
  return cwd;
}

function install(specifier: string): string {
  const cwd = scratchFolder("a user ");
  writeFileSync(join(cwd, "package.json"), '{ "type": "module" }');
  tool("npm", ["install", "--prefer-offline", "--no-audit", specifier], { cwd });
  return cwd;
}

function runsExample(cwd: string): string {
  const example = "node_modules/thimble/docs/examples/hello.ll";
  return tool(join(cwd, "node_modules/.bin/thimble"), ["run", example, "--board", "microbit"], { cwd });
}

test("the packed package gives the commands, the library and its types", (t) => {
  const folder = scratchFolder();
  // npm would build again on packing this folder, under the feet of the other tests.
  const cwd = copyOfSources();
  cpSync(packagePath("dist"), join(cwd, "dist"), { recursive: true });
  tool("npm", ["pkg", "delete", "scripts.prepare"], { cwd });
  const user = install(join(folder, tool("npm", ["pack", "--silent", "--pack-destination", folder], { cwd }).trim()));
  t.regex(runsExample(user), primes);

  writeFileSync(join(user, "seven.c"), "int seven(void) { return 7; }");
  const words = ["-mcpu=cortex-m0", "-S", "seven.c", "-o", "-"];
  t.regex(tool(join(user, "node_modules/.bin/thimble-cc"), words, { cwd: user }), /movs r0, #7/);

  const manual = readFileSync(packagePath("docs/library.md"), "utf8");
  const [, example, printed] = manual.match(/```js\n(.*?)```.*?```\n(.*?)```/s);
  writeFileSync(join(user, "example.js"), example);
  t.is(tool(process.execPath, ["example.js"], { cwd: user }), printed);
  copyFileSync(join(user, "example.js"), join(user, "typed.ts"));
  const nodeTypes = ["--types", "node", "--typeRoots", packagePath("node_modules/@types")];
  const checking = ["--noEmit", "--strict", "--module", "nodenext", ...nodeTypes, "typed.ts"];
  tool(packagePath("node_modules/.bin/tsc"), checking, { cwd: user });
});

test("a git URL installs, building the package as it goes", (t) => {
  const cwd = copyOfSources();
  const author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  for (const words of [["init"], ["add", "."], [...author, "commit", "-m", "Test"]]) tool("git", words, { cwd });
  t.regex(runsExample(install(`git+${pathToFileURL(cwd)}`)), primes);
});

test("the library assembles, optimises and reports errors with their places", (t) => {
  const object = Buffer.from(assemble(".syntax unified\nadds r1, r2, #3", { cpu: "cortex-m0" }));
  t.true(object.includes(Buffer.from([0xd1, 0x1c])));
  const module = "\ufeffdefine void @kept() { ret void }\ndefine void @other() { ret void }";
  t.regex(optimize(module, { exports: ["kept"], passes: [] }), /define internal void @other/);
  const error = t.throws(() => compile([{ name: "a.ll", text: "\n  oops" }], { cpu: "cortex-m0" }), {
    instanceOf: InputError,
  });
  t.like(error.place, { file: "a.ll", line: 2 });
});
