/* The context switch. Apart from the FPU's registers, it needs only what a Cortex-M0 has. */
    .syntax unified
    .thumb
    .text
    .global PendSV_Handler
    .type PendSV_Handler, %function
PendSV_Handler:
    mrs r0, psp
    cmp r0, #0
    beq 1f
#ifdef __ARM_FP
    tst lr, #0x10               /* Clear if the task has used the FPU. */
    it eq
    vstmdbeq r0!, {s16-s31}
#endif
    subs r0, #36
    movs r1, r0
    adds r1, #16
    stmia r1!, {r4-r7}
    mov r4, lr
    str r4, [r1]
    mov r4, r8
    mov r5, r9
    mov r6, r10
    mov r7, r11
    movs r1, r0
    stmia r1!, {r4-r7}

1:  bl next_task

    ldmia r0!, {r4-r7}
    mov r8, r4
    mov r9, r5
    mov r10, r6
    mov r11, r7
    ldmia r0!, {r4-r7}
    ldmia r0!, {r1}
#ifdef __ARM_FP
    tst r1, #0x10
    it eq
    vldmiaeq r0!, {s16-s31}
#endif
    msr psp, r0
    bx r1
    .size PendSV_Handler, . - PendSV_Handler
