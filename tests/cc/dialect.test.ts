/** Habits of GCC projects that clang alone would misread. */
import test from "ava";
import { m3, runExecutable } from "../support/machines.js";
import { thimble } from "../support/tools.js";
import { MACHINE, Project } from "./project.js";

const START_TIMER = "volatile unsigned *timer = (void *)0xe000e010; timer[1] = 20000; timer[2] = 0; timer[0] = 7;";

test("fast integers are words, Thumb-1 assembly is divided, and a section's name may carry flags", (t) => {
  const project = new Project({
    "main.c": `#include <stdint.h>
      const char ending[] = "an asm ";
      __attribute__((section(".ramfunc,\\"ax\\",%progbits@"), noinline)) int count(unsigned left) {
        unsigned total = 0;
        __asm__ volatile("1: add %1, #2\\n sub %0, #1\\n bne 1b" : "+l"(left), "+l"(total) : : "cc");
        return total;
      }
      int (*volatile where)(unsigned) = count;
      int main(void) { return count(5) + sizeof(uint_fast8_t) + sizeof(int_fast16_t) + 50 * ((unsigned)where >> 29) + sizeof ending; }`,
  });
  t.is(project.result("main.c"), 10 + 4 + 4 + 50 + 8);
});

test("waiting for a handler works without volatile, across files or under optimize(O0)", (t) => {
  const project = new Project({
    "main.c": `unsigned now(void); void wait(void);
      int main(void) { ${START_TIMER} unsigned began = now(); while (now() - began < 3) {} unsigned seen = now(); wait(); return (seen >= 3) + 2 * (now() > 8); }`,
    "ticks.c": "unsigned ticks; void SysTick_Handler(void) { ticks++; } unsigned now(void) { return ticks; }",
    "wait.c": '#pragma GCC optimize ("O0")\nextern unsigned ticks; void wait(void) { while (ticks <= 8); }',
  });
  t.is(project.result("main.c", "ticks.c", "wait.c"), 3);
});

test("the link step keeps what .incbin read, and what objcopy put in a section", (t) => {
  const project = new Project({
    "main.c": "extern const char blob[], stamp[]; int main(void) { return blob[0] - '0' + 10 * (stamp[0] - '0'); }",
    "sub/blob.c": '__asm__(".section .rodata\\n.global blob\\nblob: .incbin \\"blob.txt\\"\\n.text");',
    "sub/blob.txt": "1",
    "blob.txt": "2",
    "stamp.c": '__attribute__((section(".rodata.stamp"))) const char stamp[1] = "3";',
    "new.txt": "4",
  });
  t.is(thimble(["cc", ...MACHINE, "-c", "blob.c"], { cwd: `${project.folder}/sub` }).status, 0);
  project.cc("-c", "stamp.c");
  project.tool("arm-none-eabi-objcopy", "--update-section", ".rodata.stamp=new.txt", "stamp.o");
  t.is(project.result("main.c", "sub/blob.o", "stamp.o"), 41);
});

test("a project with no C library needs only its own memcpy and memset", (t) => {
  const project = new Project({
    "main.c": `struct big { int words[40]; } first = {{1, 2, 3}}, second;
      __attribute__((noinline)) void move(struct big *volatile to, struct big *volatile from) { *to = *from; *from = (struct big){0}; }
      int main(void) { move(&second, &first); return second.words[2] + first.words[1]; }`,
    "memory.c": `void *memcpy(void *to, const void *from, unsigned count) { while (count--) ((char *)to)[count] = ((char *)from)[count]; return to; }
      void *memset(void *to, int byte, unsigned count) { while (count--) ((char *)to)[count] = byte; return to; }`,
  });
  t.is(project.result("-ffreestanding", "-nostdlib", "main.c", "memory.c", "-lgcc"), 3);
});

test("CMSIS's exclusive accesses share an address, and hold a field's offset if it fits", (t) => {
  const project = new Project({
    "main.c": `struct port { volatile unsigned words[300]; volatile unsigned char byte; } device, *port = &device;
      #define SET(suffix, field, bits) for (unsigned old, failed = 1; failed;) { \\
        __asm__ volatile("ldrex" suffix " %0, %1" : "=r"(old) : "Q"(port->field)); \\
        __asm__ volatile("strex" suffix " %0, %2, %1" : "=&r"(failed), "=Q"(port->field) : "r"(old | bits)); }
      __attribute__((used, noinline)) void set(void) { SET("", words[3], 2) SET("", words[256], 8) SET("b", byte, 32) }
      int main(void) {
        device.words[3] = 1, device.words[256] = 4, device.byte = 16;
        set();
        return device.words[0] + device.words[3] + device.words[256] + device.byte;
      }`,
  });
  for (const level of ["-O0", "-g", "-Os"]) {
    project.link("-mcpu=cortex-m3", level, "-Wl,-u,port", "main.c");
    t.is(runExecutable(`${project.folder}/out.elf`, m3).status, 63, level);
    if (level === "-O0") continue;
    const listing = project.tool("arm-none-eabi-objdump", "-d", "out.elf");
    t.regex(listing, /ldrex\tr\d, (\[r\d, #12\])\n.*orr.*\n.*strex\tr\d, r\d, \1/, level);
  }
});
