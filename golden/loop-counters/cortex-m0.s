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
	.global sum
	.type sum, %function
	.size sum, 14
	.thumb_func
sum:
	movs r1, #40
.L_0:
	ldr r3, [r2]
	adds r0, r0, r3
	adds r2, #12
	subs r1, #1
	bne .L_0
	bx lr
	.global repeat
	.type repeat, %function
	.size repeat, 14
	.thumb_func
repeat:
	uxtb r0, r0
.L_2:
	subs r0, #1
	bhs .L_1
	mov r0, r1
	bx lr
.L_1:
	str r1, [r2]
	b .L_2
