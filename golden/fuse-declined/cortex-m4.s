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
	.global update
	.type update, %function
	.size update, 34
	.thumb_func
update:
	cbnz r0, .L_0
	ldr r0, [r2, #8]
	adds r0, #9
	str r0, [r2, #8]
	ldr r0, [r1, #20]
	ldr r2, [r2, #12]
	eors r0, r2
	str r0, [r1, #20]
	bx lr
.L_0:
	ldr r0, [r1, #4]
	adds r0, #3
	str r0, [r1, #4]
	ldr r0, [r2, #16]
	ldr r1, [r1, #28]
	eors r0, r1
	str r0, [r2, #16]
	bx lr
