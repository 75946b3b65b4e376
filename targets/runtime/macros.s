@ Read before each of the other files. They use Armv6-M instructions only, so that one text serves every CPU.
    .syntax unified
    .thumb

@ Starts a routine in a section of its own, so that it is linked only if something refers to it. Its names are weak,
@ so that the program's own definitions win.
.macro routine name, aliases:vararg
    .section .text.\name, "ax", %progbits
    .p2align 1
    .cfi_startproc
    entry \name
  .ifnb \aliases
    .irp alias, \aliases
    entry \alias
    .endr
  .endif
.endm

.macro entry name
    .weak \name
    .type \name, %function
\name:
.endm

@ Pushes the registers, lowest first, and lr, and tells a debugger where they are.
.macro save registers:vararg
    push {\registers, lr}
    .set .Ldepth, 4
  .irp register, \registers
    .set .Ldepth, .Ldepth + 4
  .endr
    .cfi_def_cfa_offset .Ldepth
  .irp register, \registers, lr
    .cfi_offset \register, -.Ldepth
    .set .Ldepth, .Ldepth - 4
  .endr
.endm

.macro finish name
    .cfi_endproc
    .ltorg
    .size \name, . - \name
.endm
