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
	.global clip
	.type clip, %function
	.size clip, 16
	.thumb_func
clip:
	cmp r0, #10
	bhs .L_0
	cmp r1, #3
	itte gt
	strgt r1, [r2]
	addgt r0, r0, r1
	movle r0, r1
.L_0:
	bx lr
