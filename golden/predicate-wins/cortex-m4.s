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
	.global differs
	.type differs, %function
	.size differs, 8
	.thumb_func
differs:
	subs r0, r0, r1
	subs r1, r0, #1
	sbcs r0, r1
	bx lr
	.global sign
	.type sign, %function
	.size sign, 6
	.thumb_func
sign:
	eor.w r0, r1, r0, asr #31
	bx lr
