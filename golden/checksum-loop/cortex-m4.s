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
	.global checksum
	.type checksum, %function
	.size checksum, 24
	.thumb_func
checksum:
	movw r2, #0x1505
	cbz r1, .L_0
.L_1:
	add.w r2, r2, r2, lsl #5
	ldrb r3, [r0]
	eors r2, r3
	adds r0, #1
	subs r1, #1
	bne .L_1
.L_0:
	mov r0, r2
	bx lr
