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
	.global walk
	.type walk, %function
	.size walk, 148
	.thumb_func
walk:
	push {r0, r4-r7, lr}
	mov r4, r0
	ldr r5, [r4]
	cmp r5, #0
	beq .L_0
	movs r0, #1
	bl ready
	cmp r0, #0
	beq .L_1
	adds r7, r4, #4
	str r7, [sp]
	ldr r0, [r4, #4]
	lsls r0, r0, #28
	bpl .L_2
	b .L_3
.L_0:
	ldr r0, [r4, #4]
	cmp r0, #0
	bmi .L_4
	movs r0, #2
	bl ready
	cmp r0, #0
	bne .L_4
	adds r6, r4, #4
	str r6, [sp]
	ldr r0, [r4, #4]
	lsls r0, r0, #28
	bpl .L_2
.L_3:
	mov r0, r4
	subs r0, #16
	bl walk
.L_2:
	ldr r0, [r4, #8]
	cmp r0, #0
	beq .L_5
	bl walk
.L_5:
	ldr r0, [sp]
	ldr r0, [r0]
	movs r1, #75
	lsls r1, r1, #2
	cmp r0, r1
	ble .L_6
	mov r0, r4
	adds r0, #16
	bl walk
.L_6:
	cmp r5, #0
	ldr r0, [r4, #12]
	bne .L_7
	cmp r0, #0
	beq .L_1
	ldr r0, [r6]
	b .L_8
.L_7:
	cmp r0, #0
	beq .L_1
	ldr r0, [r7]
.L_8:
	bl ready
	mov r1, r4
	adds r1, #12
	cmp r0, #0
	beq .L_1
	ldr r0, [r1]
	bl walk
	b .L_1
.L_4:
	bl done
.L_1:
	ldr r0, [r4, #4]
	bl mark
	pop {r0, r4-r7, pc}
