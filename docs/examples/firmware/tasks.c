/* Tasks that take turns. Each has its own stack, and PendSV switches between them. */
#include "firmware.h"

#define ICSR REGISTER(0xe000ed04)

enum { MAX_TASKS = 2, STACK_WORDS = 256, PEND_SWITCH = 1 << 28, THUMB_STATE = 1 << 24 };
#define RETURN_TO_TASK 0xfffffffd

/* A task at rest, as it lies on its stack: what switch.S saves, then what the processor does. */
struct frame {
  uint32_t r8_to_r11[4], r4_to_r7[4], exception_return;
  uint32_t r0_to_r3[4], r12, lr, pc, status;
};

static _Alignas(8) uint32_t stacks[MAX_TASKS][STACK_WORDS];
static struct frame *resting[MAX_TASKS];
static unsigned count, current;

void task_create(void (*body)(void)) {
  struct frame *frame = (struct frame *)&stacks[count][STACK_WORDS] - 1;
  frame->exception_return = RETURN_TO_TASK;
  frame->pc = (uint32_t)body & ~1u;
  frame->status = THUMB_STATE;
  resting[count++] = frame;
}

/* Called by switch.S. There is no outgoing task the first time. */
struct frame *next_task(struct frame *outgoing) {
  if (outgoing) {
    resting[current] = outgoing;
    if (++current == count) current = 0;
  }
  return resting[current];
}

void task_yield(void) {
  ICSR = PEND_SWITCH;
  __asm__ volatile("dsb\n isb" ::: "memory");
}

void tasks_run(void) {
  __asm__ volatile("msr psp, %0" : : "r"(0));
  for (;;) task_yield();
}
