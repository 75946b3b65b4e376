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
	.global poke
	.type poke, %function
	.size poke, 48
	.thumb_func
poke:
	mov r2, r0
	adds r2, #202
	strb r1, [r2, #10]
	ldrb r1, [r2]
	adds r0, #244
	strb r1, [r0]
	strb r1, [r2, #10]
	ldrb r1, [r2, #2]
	strb r1, [r2, #10]
	ldrb r1, [r0]
	strb r1, [r2]
	strb r1, [r2, #10]
	strb r1, [r0]
	ldrb r1, [r0]
	strb r1, [r2, #10]
	ldrb r1, [r2, #2]
	ldrb r1, [r0]
	strb r1, [r2, #10]
	strb r1, [r2]
	ldrb r1, [r0]
	strb r1, [r2, #10]
	ldrb r1, [r2, #10]
	strb r1, [r0]
	bx lr
