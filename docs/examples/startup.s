@ Start-up code for a Cortex-M4: a vector table, and a reset handler that prepares memory and calls main.
	.syntax unified
	.cpu	cortex-m4
	.thumb

	.equ	CPACR, 0xe000ed88

	.macro	function name
	.section .text.\name, "ax", %progbits
	.align	1
	.global	\name
	.type	\name, %function
	.thumb_func
\name:
	.endm

	.section .isr_vector, "a"
	.word	_estack, Reset_Handler
	.irp	name, NMI, HardFault, MemManage, BusFault, UsageFault
	.weak	\name\()_Handler
	.thumb_set \name\()_Handler, Default_Handler
	.word	\name\()_Handler
	.endr

	function Reset_Handler
	.fnstart
	.cantunwind
	ldr	r0, =CPACR		@ Turn the FPU on.
	ldr	r1, [r0]
	orr	r1, r1, #0xf << 20
	str	r1, [r0, #0]
	adr	r0, .Lbounds
	ldm	r0, {r0-r4}
1:	cmp	r0, r1			@ Copy .data.
	ittt	lo
	ldrlo	r5, [r2], #4
	strlo	r5, [r0], #4
	blo	1b
	movs	r5, #0
	b	.Ltest
.Lclear:				@ Clear .bss.
	stm	r3!, {r5}
.Ltest:
	cmp	r3, r4
	blo	.Lclear
	bl	main
	b	Default_Handler
	.p2align 2
.Lbounds:
	.word	_sdata, _edata, _sidata, _sbss, _ebss
	.fnend
	.size	Reset_Handler, . - Reset_Handler

	function Default_Handler
	b	.
	.size	Default_Handler, . - Default_Handler

	.section .rodata.banner, "a"
	.asciz	"thimble\n"
	.byte	1, 0
	.space	2
