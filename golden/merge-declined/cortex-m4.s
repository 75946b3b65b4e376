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
	.global add3
	.type add3, %function
	.size add3, 2
	.thumb_func
add3:
	b .L_0
	.global also3
	.type also3, %function
	.size also3, 4
	.thumb_func
also3:
.L_0:
	adds r0, #3
	bx lr
	.global add5
	.type add5, %function
	.size add5, 4
	.thumb_func
add5:
	adds r0, #5
	bx lr
