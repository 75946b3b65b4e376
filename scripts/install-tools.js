/** Makes sure that the programs the tests use are there: installs them on Debian and Ubuntu, and names them elsewhere. */
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { findOnPath } from "../dist/src/driver/tools.js";

/** Debian's packages, with a program from each. `N` is the newest LLVM release that the system offers. */
const programs = {
  "clang-N": "clang",
  "lld-N": "ld.lld",
  "llvm-N": "llvm-mc",
  "gcc-arm-none-eabi": "arm-none-eabi-gcc",
  "binutils-arm-none-eabi": "arm-none-eabi-ld",
  "qemu-system-arm": "qemu-system-arm",
  "gdb-multiarch": "gdb-multiarch",
  chromium: "chromium",
  cmake: "cmake",
  make: "make",
  "ninja-build": "ninja",
  git: "git",
};
const libraries = ["libnewlib-arm-none-eabi", "libstdc++-arm-none-eabi-dev", "picolibc-arm-none-eabi"];

function asRoot(...words) {
  const [command, ...rest] = [
    ...(process.getuid() === 0 ? [] : ["sudo"]),
    "env",
    "DEBIAN_FRONTEND=noninteractive",
    ...words,
  ];
  return spawnSync(command, rest, { stdio: "inherit" }).status === 0;
}

function missingDebianPackages() {
  const { stdout } = spawnSync("apt-cache", ["search", "--names-only", "^clang-[0-9]+$"], { encoding: "utf8" });
  const release = Math.max(0, ...[...stdout.matchAll(/^clang-(\d+)/gm)].map(([, number]) => Number(number)));
  const isInstalled = (name) => spawnSync("dpkg", ["--status", name]).stdout.includes("ok installed");
  const wanted = Object.entries(programs).filter(([name, program]) => name.endsWith("-N") || !findOnPath(program));
  return [...wanted.map(([name]) => name.replace(/N$/, release)), ...libraries].filter((name) => !isInstalled(name));
}

/** Returns whether everything is there now. */
export function installTools() {
  if (existsSync("/etc/debian_version")) {
    if (missingDebianPackages().length === 0) return true;
    const install = ["apt-get", "install", "--yes", "--no-install-recommends"];
    return asRoot("apt-get", "update") && asRoot(...install, ...missingDebianPackages());
  }
  const missing = Object.values(programs).filter((program) => !findOnPath(program));
  if (missing.length === 0) return true;
  console.error(`The tests need these programs on PATH: ${missing.join(", ")}.`);
  console.error(
    "Install LLVM (with clang and lld), the Arm GNU toolchain with newlib and picolibc, QEMU, GDB, Chromium, CMake and Make.",
  );
  return false;
}
