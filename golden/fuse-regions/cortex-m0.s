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
	.global finish
	.type finish, %function
	.size finish, 38
	.thumb_func
finish:
	push {r3-r5, lr}
	movs r4, r0
	mov r5, r2
	adr r0, .L_0
	beq .L_1
	adr r0, .L_2
.L_1:
	mov r2, r1
	movs r1, #0
	mvns r1, r1
	bl trace
	cmp r4, #0
	beq .L_3
	bl done
.L_3:
	ldr r0, [r5]
	adds r0, #1
	str r0, [r5]
	pop {r3-r5, pc}
	.global walk
	.type walk, %function
	.size walk, 112
	.thumb_func
walk:
	push {r3-r5, lr}
	mov r4, r0
	ldr r5, [r4]
	cmp r5, #1
	beq .L_4
	cmp r5, #7
	beq .L_4
	cmp r5, #9
	bne .L_5
	movs r0, #3
	bl mark
	b .L_5
.L_0:
	.byte 109, 111, 114, 101, 0, 0
.L_4:
	cmp r5, #1
	bne .L_6
	bl done
.L_6:
	ldr r0, [r4, #8]
	cmp r0, #0
	beq .L_7
	bl walk
	cmp r5, #1
	bne .L_7
	bl done
.L_7:
	ldr r0, [r4, #4]
	movs r1, #75
	lsls r1, r1, #2
	cmp r0, r1
	ble .L_8
	mov r0, r4
	adds r0, #16
	bl walk
.L_8:
	ldr r0, [r4, #12]
	cmp r0, #0
	beq .L_5
	ldr r0, [r4, #4]
	bl ready
	cmp r0, #0
	beq .L_5
	ldr r0, [r4, #12]
	bl walk
.L_5:
	ldr r0, [r4, #4]
	bl mark
	pop {r3-r5, pc}
.L_2:
	.byte 108, 97, 115, 116, 0, 0
