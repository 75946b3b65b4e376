@ A jump to any address that changes no register. The linker copies it for each callee that is out of a branch's reach.

routine __veneer
    .p2align 2
    push {r0, r1}
    ldr r0, =__far_callee
    str r0, [sp, #4]
    pop {r0, pc}
finish __veneer
