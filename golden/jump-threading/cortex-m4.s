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
	.global check
	.type check, %function
	.size check, 18
	.thumb_func
check:
	push {r3, lr}
	cmp r0, #10
	bhs .L_0
	cmp r1, #99
	bgt .L_0
	bl note
.L_0:
	movs r0, #0
	pop {r3, pc}
