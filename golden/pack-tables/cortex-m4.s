	.syntax unified
	.cpu cortex-m4
	.fpu softvfp
	.eabi_attribute 6, 13
	.eabi_attribute 7, 77
	.eabi_attribute 9, 2
	.eabi_attribute 20, 1
	.eabi_attribute 23, 3
	.eabi_attribute 24, 1
	.eabi_attribute 25, 1
	.eabi_attribute 34, 1
	.eabi_attribute 38, 1
	.thumb

	.section .text,"ax",%progbits
	.balign 4
	.global divisor
	.type divisor, %function
	.size divisor, 8
	.thumb_func
divisor:
	adr r1, .L_0
	ldrh.w r0, [r1, r0, lsl #1]
	bx lr
	.global escape
	.type escape, %function
	.size escape, 36
	.thumb_func
escape:
	cmp r0, #14
	blo .L_1
	movs r0, #14
.L_1:
	adr r1, .L_2
	ldrb r0, [r0, r1]
	bx lr
	.type rates, %object
	.size rates, 8
rates:
.L_0:
	.word 0x1a10341, 0x45008b
	.type escapes, %object
	.size escapes, 15
escapes:
.L_2:
	.ascii "0uuuuuuabtnvfr\000\000"
