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
	.global checksum
	.type checksum, %function
	.size checksum, 28
	.thumb_func
checksum:
	ldr r2, .L_0
	cmp r1, #0
	beq .L_1
.L_2:
	lsls r3, r2, #5
	adds r2, r3, r2
	ldrb r3, [r0]
	eors r2, r3
	adds r0, #1
	subs r1, #1
	bne .L_2
.L_1:
	mov r0, r2
	bx lr
.L_0:
	.word 0x1505
