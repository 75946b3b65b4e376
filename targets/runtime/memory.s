@ Copying and filling, a byte at a time, written for size. The counter runs down, and is the index too.

routine memcpy, __aeabi_memcpy, __aeabi_memcpy4, __aeabi_memcpy8
    b copy_downwards
1:  ldrb r3, [r1, r2]
    strb r3, [r0, r2]
    .type copy_downwards, %function
copy_downwards:
    subs r2, #1
    bhs 1b
    bx lr
finish memcpy

routine memmove, __aeabi_memmove, __aeabi_memmove4, __aeabi_memmove8
    save r0
    cmp r0, r1
    blo 2f
    bl copy_downwards           @ The program's own memcpy might run the other way.
    pop {r0, pc}
1:  ldrb r3, [r1]
    strb r3, [r0]
    adds r0, #1
    adds r1, #1
2:  subs r2, #1
    bhs 1b
    pop {r0, pc}
finish memmove

@ The run-time ABI's forms take the count before the value.
routine __aeabi_memclr, __aeabi_memclr4, __aeabi_memclr8
    movs r2, #0
  .irp name, __aeabi_memset, __aeabi_memset4, __aeabi_memset8
    entry \name
  .endr
    b 2f
1:  strb r2, [r0, r1]
2:  subs r1, #1
    bhs 1b
    bx lr
finish __aeabi_memclr

routine memset
    b 2f
1:  strb r1, [r0, r2]
2:  subs r2, #1
    bhs 1b
    bx lr
finish memset
