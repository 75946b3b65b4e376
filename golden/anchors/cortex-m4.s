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
	.global put
	.type put, %function
	.size put, 44
	.thumb_func
put:
	ldr r2, .L_0
	ldrb r1, [r2]
	ldrb r2, [r2, #1]
	adds r3, r1, #1
	and r3, r3, #63
	cmp r3, r2
	bne .L_1
	ldr r1, .L_0
	ldr r0, [r1, #4]
	adds r0, #1
	str r0, [r1, #4]
	bx lr
.L_1:
	ldr r2, .L_2
	strb r0, [r1, r2]
	ldr r0, .L_0
	strb r3, [r0]
	bx lr
.L_0:
	.word .L_3
.L_2:
	.word .L_4

	.section .bss,"aw",%nobits
	.balign 4
	.type head, %object
	.size head, 1
head:
.L_3:
	.zero 1
	.type tail, %object
	.size tail, 1
tail:
	.zero 3
	.global dropped
	.type dropped, %object
	.size dropped, 4
dropped:
	.zero 4
	.global ring
	.type ring, %object
	.size ring, 64
ring:
.L_4:
	.zero 64
