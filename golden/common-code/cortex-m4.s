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
	.balign 2
	.global adjust
	.type adjust, %function
	.size adjust, 20
	.thumb_func
adjust:
	ldr r3, [r2]
	cbnz r0, .L_0
	subs r1, r3, r1
	b .L_1
.L_0:
	adds r1, r3, r1
.L_1:
	movw r3, #0x1234
	eors r1, r3
	str r1, [r2]
	bx lr
	.global bump
	.type bump, %function
	.size bump, 16
	.thumb_func
bump:
	ldr r3, [r2]
	cbnz r0, .L_2
	adds r0, r3, #4
	b .L_3
.L_2:
	adds r0, r3, #3
.L_3:
	str r0, [r2]
	mov r0, r1
	bx lr
