/* Start-up for test programs: newlib over semihosting. A fault exits with 128 plus the exception's number. */
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

extern char heap_start[], heap_limit[], stack_top[];
void initialise_monitor_handles(void), __libc_init_array(void);
int main(int count, char **words);

void *__dso_handle;
void _init(void) {}
void _fini(void) {}

void *_sbrk(int bytes) {
  static char *next = heap_start;
  if (bytes > heap_limit - next) return (void *)-1;
  next += bytes;
  return next - bytes;
}

static void unexpected(void) {
  uint32_t exception;
  __asm__("mrs %0, ipsr" : "=r"(exception));
  _exit(128 + exception);
}

void SVC_Handler(void) __attribute__((weak, alias("unexpected")));
void PendSV_Handler(void) __attribute__((weak, alias("unexpected")));
/* The timer interrupts all through a test, which destroys anything that is wrongly kept below sp. */
__attribute__((weak)) void SysTick_Handler(void) {}

void Reset_Handler(void) {
#ifdef __ARM_FP
  REGISTER(0xe000ed88) = 0xf << 20;
  __asm__ volatile("dsb\n isb");
#endif
  REGISTER(0xe000e014) = 601;
  REGISTER(0xe000e010) = 7;
  initialise_monitor_handles();
  __libc_init_array();
  char *words[] = {"test", NULL};
  exit(main(1, words));
}

__attribute__((section(".vectors"), used)) static void *const vectors[] = {
    stack_top, Reset_Handler, [2 ... 10] = unexpected, SVC_Handler, [14] = PendSV_Handler, SysTick_Handler};
