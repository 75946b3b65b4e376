@ The integer helpers of the Arm run-time ABI, written for size.

@ r0 / r1 gives the quotient in r0 and the remainder in r1. One round for each bit of the quotient.
routine __aeabi_uidivmod, __aeabi_uidiv
    movs r2, r1
    beq 5f
    movs r1, r0
    lsrs r0, r0, #1             @ A divisor no greater than half the dividend can double without overflow.
    movs r3, #0
    b 2f
1:  lsls r2, r2, #1
2:  adds r3, #1
    cmp r0, r2
    bhs 1b
    movs r0, #0
3:  cmp r1, r2
    blo 4f
    subs r1, r1, r2
4:  adcs r0, r0                 @ The carry says whether the divisor went in.
    lsrs r2, r2, #1
    subs r3, #1
    bne 3b
    bx lr
5:  save r0
    movs r0, #0
    bl __aeabi_idiv0
    pop {r1, pc}
finish __aeabi_uidivmod

@ With a sign of 0 or -1, (x ^ sign) - sign negates x or leaves it. The remainder takes the dividend's sign.
routine __aeabi_idivmod, __aeabi_idiv
    save r4, r5, r6
    asrs r4, r0, #31
    asrs r5, r1, #31
    eors r0, r4
    subs r0, r0, r4
    eors r1, r5
    subs r1, r1, r5
    bl __aeabi_uidivmod
    eors r5, r4
    eors r0, r5
    subs r0, r0, r5
    eors r1, r4
    subs r1, r1, r4
    pop {r4-r6, pc}
finish __aeabi_idivmod

@ r1:r0 / r3:r2 gives the quotient in r1:r0 and the remainder in r3:r2. The dividend shifts into the remainder as the
@ quotient takes its place.
routine __aeabi_uldivmod
    save r4, r5, r6
    movs r4, r2
    movs r5, r3
    orrs r2, r3
    beq 4f
    movs r2, #0
    movs r3, #0
    movs r6, #64
1:  adds r0, r0, r0
    adcs r1, r1
    adcs r2, r2
    adcs r3, r3
    cmp r3, r5
    bne 2f
    cmp r2, r4
2:  blo 3f
    subs r2, r2, r4
    sbcs r3, r5
    adds r0, #1
3:  subs r6, #1
    bne 1b
    pop {r4-r6, pc}
4:  movs r0, #0
    movs r1, #0
    bl __aeabi_ldiv0
    pop {r4-r6, pc}
finish __aeabi_uldivmod

routine __aeabi_ldivmod
    save r4, r5, r6
    asrs r4, r1, #31
    asrs r5, r3, #31
    bl 1f
    bl __aeabi_uldivmod
    eors r4, r5                 @ The quotient's sign.
    eors r5, r4                 @ The dividend's, for the remainder.
    bl 1f
    pop {r4-r6, pc}
    .cfi_def_cfa_offset 0       @ What follows is a subroutine.
  .irp register, r4, r5, r6, lr
    .cfi_restore \register
  .endr
1:  eors r0, r4
    eors r1, r4
    subs r0, r0, r4
    sbcs r1, r4
    eors r2, r5
    eors r3, r5
    subs r2, r2, r5
    sbcs r3, r5
    bx lr
finish __aeabi_ldivmod

@ What a division by zero returns. A program defines these to trap instead.
routine __aeabi_idiv0, __aeabi_ldiv0
    bx lr
finish __aeabi_idiv0

@ The low words multiply in 16-bit halves, since muls keeps only 32 bits.
routine __aeabi_lmul
    save r4, r5
    muls r1, r2
    muls r3, r0
    adds r1, r1, r3
    lsrs r3, r0, #16
    uxth r0, r0
    lsrs r4, r2, #16
    uxth r2, r2
    movs r5, r3
    muls r5, r4
    adds r1, r1, r5
    muls r3, r2
    muls r4, r0
    muls r0, r2
  .irp middle, r3, r4
    lsls r2, \middle, #16
    lsrs \middle, \middle, #16
    adds r0, r0, r2
    adcs r1, \middle
  .endr
    pop {r4, r5, pc}
finish __aeabi_lmul

@ Shifts r1:r0 by r2. Bits leave the word `from` and enter the word `to`; a shift by 32 or more clears a register.
.macro wide_shift name, from, to, shift, logical, opposite
routine \name
    movs r3, \from
    \shift \from, r2
    \logical \to, r2
    subs r2, #32
    bpl 1f
    negs r2, r2
    \opposite r3, r2
    movs r2, #0
1:  \shift r3, r2
    orrs \to, r3
    bx lr
finish \name
.endm
wide_shift __aeabi_llsl, r0, r1, lsls, lsls, lsrs
wide_shift __aeabi_llsr, r1, r0, lsrs, lsrs, lsls
wide_shift __aeabi_lasr, r1, r0, asrs, lsrs, lsls

routine __clzsi2
    movs r1, r0
    movs r0, #32
    cmp r1, #0
    b 2f
1:  subs r0, #1
    lsrs r1, r1, #1
2:  bne 1b
    bx lr
finish __clzsi2

routine __ctzsi2
    movs r1, r0
    movs r0, #32
    cmp r1, #0
    b 2f
1:  subs r0, #1
    lsls r1, r1, #1
2:  bne 1b
    bx lr
finish __ctzsi2

routine __popcountsi2
    movs r1, r0
    movs r0, #0
    movs r2, #0
1:  lsls r1, r1, #1
    adcs r0, r2
    cmp r1, #0
    bne 1b
    bx lr
finish __popcountsi2
