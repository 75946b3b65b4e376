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
	.global spaced
	.type spaced, %function
	.size spaced, 76
	.thumb_func
spaced:
	push {r3, lr}
	subs r0, #5
	movs r1, #2
	rors r0, r1
	cmp r0, #7
	bhi .L_0
	add r0, pc
	ldrb r0, [r0, #2]
	add pc, r0
	.byte 6, 12, 18, 24, 30, 36, 42, 48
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
	.size neighbours, 42
	.thumb_func
neighbours:
	push {r3, lr}
	movs r1, #1
	lsls r1, r1, #12
	subs r0, r0, r1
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
	mov r3, r0
	subs r3, #97
	cmp r3, #24
	bhi .L_5
	ldr r4, .L_6
	lsls r4, r3
	bpl .L_5
	str r1, [r2]
.L_5:
	pop {r4, pc}
	.zero 2
.L_6:
	.word 0x88820880
