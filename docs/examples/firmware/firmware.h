#ifndef FIRMWARE_H
#define FIRMWARE_H
#include <stddef.h>
#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

/* console.c */
void print(const char *text);
void print_number(uint32_t number);
_Noreturn void finish(int status);

/* tasks.c */
void task_create(void (*body)(void));
_Noreturn void tasks_run(void);
void task_yield(void);

/* checksum.c */
uint32_t checksum_in_ram(const char *bytes, size_t count);

#endif
