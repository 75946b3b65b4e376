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
	.global timer_setup
	.type timer_setup, %function
	.size timer_setup, 28
	.thumb_func
timer_setup:
	ldr r0, .L_0
	ldr r1, .L_1
	str r0, [r1, #12]
	adds r0, #4
	str r0, [r1, #4]
	adds r0, #29
	str r0, [r1, #40]
	subs r0, #48
	str r0, [r1]
	bx lr
.L_0:
	.word 0x25c30010
.L_1:
	.word 0x40013400
