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
	.balign 4
	.global initialise
	.type initialise, %function
	.size initialise, 36
	.thumb_func
initialise:
	push {r4, lr}
	movs r4, #0
.L_1:
	adr r0, .L_0
	ldrb r0, [r4, r0]
	bl note
	adds r4, #1
	cmp r4, #12
	bne .L_1
	movs r0, #0
	pop {r4, pc}
	.zero 2
.L_0:
	.word 0xa880d5ae, 0x4000d33f, 0xaf20148d
