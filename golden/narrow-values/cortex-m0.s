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
	.balign 2
	.global is_digit
	.type is_digit, %function
	.size is_digit, 12
	.thumb_func
is_digit:
	ldrb r0, [r0]
	subs r0, #48
	cmp r0, #10
	sbcs r0, r0
	rsbs r0, r0, #0
	bx lr
	.global top_byte
	.type top_byte, %function
	.size top_byte, 4
	.thumb_func
top_byte:
	ldrb r0, [r0, #3]
	bx lr
	.global is_zero_float
	.type is_zero_float, %function
	.size is_zero_float, 8
	.thumb_func
is_zero_float:
	lsls r1, r0, #1
	rsbs r0, r1, #0
	adcs r0, r1
	bx lr
