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
	.global first
	.type first, %function
	.size first, 16
	.thumb_func
first:
	adds r3, r0, r1
	eors r3, r2
	rsb r0, r0, r3, lsl #3
	ands r1, r0
	muls r1, r2, r1
	lsrs r0, r1, #1
	bx lr
	.global second
	.type second, %function
	.size second, 16
	.thumb_func
second:
	adds r3, r2, r0
	eors r3, r1
	rsb r2, r2, r3, lsl #3
	ands r0, r2
	muls r0, r1, r0
	asrs r0, r0, #2
	bx lr
