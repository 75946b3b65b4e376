	.syntax unified
	.cpu cortex-m0
	.fpu softvfp
	.eabi_attribute 6, 12
	.eabi_attribute 7, 77
	.eabi_attribute 9, 1
	.eabi_attribute 20, 1
	.eabi_attribute 23, 3
	.eabi_attribute 24, 1
	.eabi_attribute 25, 1
	.eabi_attribute 38, 1
	.thumb

	.section .text,"ax",%progbits
	.balign 4
	.global adjust
	.type adjust, %function
	.size adjust, 24
	.thumb_func
adjust:
	ldr r3, [r2]
	cmp r0, #0
	bne .L_0
	subs r1, r3, r1
	b .L_1
.L_0:
	adds r1, r3, r1
.L_1:
	ldr r3, .L_2
	eors r1, r3
	str r1, [r2]
	bx lr
.L_2:
	.word 0x1234
	.global bump
	.type bump, %function
	.size bump, 18
	.thumb_func
bump:
	ldr r3, [r2]
	cmp r0, #0
	bne .L_3
	adds r0, r3, #4
	b .L_4
.L_3:
	adds r0, r3, #3
.L_4:
	str r0, [r2]
	mov r0, r1
	bx lr
