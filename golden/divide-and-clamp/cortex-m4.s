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
	.global divide_once
	.type divide_once, %function
	.size divide_once, 18
	.thumb_func
divide_once:
	orr r1, r1, #1
	udiv r3, r0, r1
	mls r0, r3, r1, r0
	str r0, [r2]
	mov r0, r3
	bx lr
	.global to_sample
	.type to_sample, %function
	.size to_sample, 6
	.thumb_func
to_sample:
	ssat r0, #8, r0
	bx lr
	.global to_pixel
	.type to_pixel, %function
	.size to_pixel, 6
	.thumb_func
to_pixel:
	usat r0, #8, r0
	bx lr
