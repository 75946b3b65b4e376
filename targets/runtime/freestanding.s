@ What clang may call on its own in a program that has no C library.

routine memcmp, bcmp
    save r4
    movs r3, r0
    movs r0, #0
1:  subs r2, #1
    blo 2f
    ldrb r0, [r3]
    ldrb r4, [r1]
    adds r3, #1
    adds r1, #1
    subs r0, r0, r4
    beq 1b
2:  pop {r4, pc}
finish memcmp

routine strlen
    adds r1, r0, #1
1:  ldrb r2, [r0]
    adds r0, #1
    cmp r2, #0
    bne 1b
    subs r0, r0, r1
    bx lr
finish strlen

@ There is one thread. Its pointer is 0, and the linker gives each thread-local variable its address as its offset.
@ Destructors of static objects are accepted and never run, as is usual in firmware.
routine __aeabi_read_tp, __cxa_atexit, __aeabi_atexit
    movs r0, #0
    bx lr
finish __aeabi_read_tp

    .weak __dso_handle
    .set __dso_handle, 0

routine abort, __cxa_pure_virtual
    movs r0, #134
    .cfi_undefined lr
    bl _exit
finish abort
