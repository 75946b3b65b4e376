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
	.global spaced
	.type spaced, %function
	.size spaced, 74
	.thumb_func
spaced:
	push {r3, lr}
	subs r0, #5
	ror r0, r0, #2
	cmp r0, #7
	bhi .L_0
	tbb [pc, r0]
	.word 0xd0a0704, 0x19161310
	movs r0, #1
	bl note
	movs r0, #2
	bl note
	movs r0, #3
	bl note
	movs r0, #4
	bl note
	movs r0, #5
	bl note
	movs r0, #6
	bl note
	movs r0, #7
	bl note
	movs r0, #8
	bl note
.L_0:
	b .L_1
	.global neighbours
	.type neighbours, %function
	.size neighbours, 40
	.thumb_func
neighbours:
	push {r3, lr}
	subs.w r0, r0, #0x1000
	bne .L_2
	movs r0, #1
	bl note
.L_3:
	movs r0, #2
	bl note
.L_4:
	movs r0, #3
	bl note
.L_1:
	movs r0, #0
	pop {r3, pc}
.L_2:
	cmp r0, #5
	beq .L_3
	cmp r0, #204
	beq .L_4
	b .L_1
	.global vowel
	.type vowel, %function
	.size vowel, 26
	.thumb_func
vowel:
	push {r4, lr}
	sub.w r4, r0, #97
	cmp r4, #24
	bhi .L_5
	ldr r3, .L_6
	lsls r3, r4
	bpl .L_5
	str r1, [r2]
.L_5:
	pop {r4, pc}
	.zero 2
.L_6:
	.word 0x88820880
