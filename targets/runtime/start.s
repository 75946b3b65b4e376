@ From reset to main. The linker sets each .LHAS_ symbol, so that a program pays only for what it uses.

routine Reset_Handler
    .cfi_undefined lr
  .if .LHAS_FPU
    ldr r0, =0xe000ed88         @ CPACR: full access to coprocessors 10 and 11.
    movs r1, #0xf
    lsls r1, r1, #20
    str r1, [r0]
    dsb
    isb
  .endif
  .if .LHAS_DATA
    ldr r0, =__data_start
    ldr r1, =__data_end
    ldr r2, =__data_load
    b 2f
1:  ldmia r2!, {r3}
    stmia r0!, {r3}
2:  cmp r0, r1
    blo 1b
  .endif
  .if .LHAS_BSS
    ldr r0, =__bss_start
    ldr r1, =__bss_end
    movs r3, #0
    b 2f
1:  stmia r0!, {r3}
2:  cmp r0, r1
    blo 1b
  .endif
  .if .LHAS_CONSTRUCTORS
    ldr r4, =__init_array_start
    ldr r5, =__init_array_end
    b 2f
1:  ldmia r4!, {r0}
    blx r0
2:  cmp r4, r5
    blo 1b
  .endif
    movs r0, #0                 @ argc
    bl main
    bl exit
finish Reset_Handler

@ An exception with no handler ends the program with 128 plus the exception's number.
routine Default_Handler
    mrs r0, ipsr
    adds r0, #128
    .cfi_undefined lr
    bl _exit
finish Default_Handler

routine _exit, exit
  .if .LHAS_SEMIHOSTING
    movs r1, r0
    ldr r0, =0x20026            @ ADP_Stopped_ApplicationExit, then the status.
    push {r0, r1}
    .cfi_def_cfa_offset 8
    movs r0, #0x20              @ SYS_EXIT_EXTENDED
    mov r1, sp
    bkpt 0xab
  .endif
1:  b 1b
finish _exit

  .if .LHAS_SEMIHOSTING
routine putchar
    uxtb r0, r0
    save r0
    movs r0, #3                 @ SYS_WRITEC
    mov r1, sp
    bkpt 0xab
    pop {r0, pc}
finish putchar
  .endif

routine puts
    save r4
    movs r4, r0
    b 2f
1:  bl putchar
    adds r4, #1
2:  ldrb r0, [r4]
    cmp r0, #0
    bne 1b
    movs r0, #10
    bl putchar
    pop {r4, pc}
finish puts
