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
	.global fill
	.type fill, %function
	.size fill, 36
	.thumb_func
fill:
	movs r2, #0
.L_1:
	adr r3, .L_0
	ldrb r3, [r2, r3]
	strb r1, [r0, r3]
	adds r2, #1
	cmp r2, #20
	bne .L_1
	bx lr
.L_0:
	.word 0xcccacaca, 0xd4d4d4cc, 0xd4d4d4d4, 0xf4f4f4d4
	.word 0xf4f4f4f4
