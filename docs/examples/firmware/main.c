/* One task makes squares and another prints them, while a timer interrupts both. */
#include "firmware.h"

#define SYST_CSR REGISTER(0xe000e010)
#define SYST_RVR REGISTER(0xe000e014)

enum { ROUNDS = 4, TICK_CYCLES = 2000, ENABLE_WITH_INTERRUPT = 7 };

struct mailbox {
  uint32_t sent, value;
} mailbox = {.value = 1};

static volatile uint32_t ticks;

void SysTick_Handler(void) { ticks++; }

static void producer(void) {
  for (uint32_t number = 1;; number++) {
    mailbox.value = number * number;
    mailbox.sent++;
    task_yield();
  }
}

static void consumer(void) {
  for (uint32_t total = 0; mailbox.sent <= ROUNDS; task_yield()) {
    total += mailbox.value;
    print("square ");
    print_number(mailbox.value);
    print(", total ");
    print_number(total);
    print("\n");
  }
  while (ticks < 3) {}
  print("the timer ticks\n");
  finish(0);
}

int main(void) {
  print("checksum ");
  print_number(checksum_in_ram("thimble", 7));
  print("\n");
  SYST_RVR = TICK_CYCLES;
  SYST_CSR = ENABLE_WITH_INTERRUPT;
  task_create(producer);
  task_create(consumer);
  tasks_run();
}
