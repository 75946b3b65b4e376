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
	.global later
	.type later, %function
	.size later, 26
	.thumb_func
later:
	lsls r3, r2, #10
	lsrs r2, r2, #22
	adds r0, r0, r3
	adcs r1, r2
	ldr r2, [sp]
	cmp r0, r2
	ldr r3, [sp, #4]
	mov r2, r1
	sbcs r2, r3
	blo .L_0
	ldr r1, [sp, #4]
	ldr r0, [sp]
.L_0:
	bx lr
	.global seconds
	.type seconds, %function
	.size seconds, 18
	.thumb_func
seconds:
	ldr r2, .L_1
	movs r3, #0
	push {r7, lr}
	bl __aeabi_uldivmod
	pop {r7, pc}
	.zero 2
.L_1:
	.word 0xf4240
