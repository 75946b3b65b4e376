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
	.global row
	.type row, %function
	.size row, 56
	.thumb_func
row:
	push {r3-r5, lr}
	mov r3, r0
	mov r0, r1
	mov r5, r2
	ldr r1, [r5]
	mov r4, r3
	movs r2, #32
	bl thimble.helper
	movs r1, #124
	strb r1, [r0]
	ldr r1, [r5, #4]
	movs r2, #46
	bl outlined.0
	movs r1, #10
	strb r1, [r0]
	ldr r1, [r5, #8]
	movs r2, #45
	bl outlined.0
	movs r1, #43
	strb r1, [r0]
	ldr r1, [r5, #12]
	movs r2, #48
	bl outlined.0
	pop {r3-r5, pc}
	.type outlined.0, %function
	.size outlined.0, 2
	.thumb_func
outlined.0:
	adds r0, #1
	.type thimble.helper, %function
	.size thimble.helper, 62
	.thumb_func
thimble.helper:
	push {r2, r3, r5-r7, lr}
	mov r5, r2
	mov r6, r3
	mov r7, r1
.L_4:
	subs r7, #1
	blt .L_0
	strb r5, [r0]
	adds r0, #1
	subs r1, r0, r6
	movs r2, #1
	lsls r2, r2, #9
	cmp r1, r2
	blt .L_1
	mov r0, r4
	bl flush
	ldr r1, .L_2
	ldr r0, [r1]
	adds r0, #1
	str r0, [r1]
	mov r0, r4
.L_1:
	ldr r1, .L_3
	ldr r1, [r1]
	cmp r1, r0
	bne .L_4
.L_0:
	pop {r2, r3, r5-r7, pc}
	.zero 2
.L_2:
	.word flushes
.L_3:
	.word limit
