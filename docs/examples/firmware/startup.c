/* The vector table, and the way from reset to main. */
#include "firmware.h"

#define CPACR REGISTER(0xe000ed88)

extern uint32_t data_load[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];
int main(void);

void Reset_Handler(void) {
#ifdef __ARM_FP
  CPACR = 0xf << 20;
  __asm__ volatile("dsb\n isb" ::: "memory");
#endif
  const uint32_t *from = data_load;
  for (volatile uint32_t *to = data_start; to < data_end;) *to++ = *from++;
  for (volatile uint32_t *to = bss_start; to < bss_end;) *to++ = 0;
  finish(main());
}

void Default_Handler(void) {
  print("unexpected exception\n");
  finish(1);
}

void HardFault_Handler(void) __attribute__((weak, alias("Default_Handler")));
void PendSV_Handler(void) __attribute__((weak, alias("Default_Handler")));
void SysTick_Handler(void) __attribute__((weak, alias("Default_Handler")));

__attribute__((section(".vectors"))) void *const vectors[16] = {
    [0] = stack_top, [1] = Reset_Handler, [3] = HardFault_Handler, [14] = PendSV_Handler, [15] = SysTick_Handler};
