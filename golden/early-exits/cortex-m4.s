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
	.global checked
	.type checked, %function
	.size checked, 236
	.thumb_func
checked:
	push {r3-r7, lr}
	movs r4, r0
	mov r5, r1
	mov r6, r2
	bne .L_0
	movs r0, #22
	pop {r3-r7, pc}
.L_0:
	cmp r5, #9
	bls .L_1
	movs r0, #34
	pop {r3-r7, pc}
.L_1:
	eors r0, r1
	bl note
	movs r7, #7
	str r7, [r6]
	muls r0, r5, r0
	bl outlined.0
	muls r0, r4, r0
	bl note
	adds r0, #59
	bl note
	subs r0, r0, r5
	bl outlined.0
	adds r0, r0, r4
	bl note
	subs r0, r0, r5
	bl note
	subs r0, #77
	bl note
	subs r0, #25
	bl outlined.1
	eors r0, r5
	bl note
	muls r0, r5, r0
	bl outlined.1
	subs r0, #198
	bl note
	str r7, [r6]
	eors r0, r4
	bl outlined.1
	bl outlined.2
	subs r0, r0, r5
	bl note
	adds r0, #121
	bl note
	subs r0, #135
	bl note
	muls r0, r4, r0
	bl note
	eors r0, r5
	bl outlined.0
	muls r0, r5, r0
	bl note
	subs r0, #114
	bl note
	subs r0, #165
	bl note
	eors r0, r5
	bl outlined.0
	subs r0, #198
	bl note
	str r7, [r6]
	bl outlined.2
	bl outlined.2
	adds r0, r0, r4
	bl note
	adds r0, #76
	bl outlined.1
	subs r0, r0, r5
	bl note
	movs r1, #161
	muls r0, r1, r0
	bl note
	adds r0, #78
	bl note
	bl outlined.2
	bl outlined.2
	eor r0, r0, #87
	bl outlined.0
	muls r0, r4, r0
	bl note
	pop {r3-r7, pc}
	.type outlined.0, %function
	.size outlined.0, 10
	.thumb_func
outlined.0:
	push {r7, lr}
	bl note
	adds r0, r0, r5
	b .L_2
	.type outlined.1, %function
	.size outlined.1, 14
	.thumb_func
outlined.1:
	push {r7, lr}
	bl note
	subs r0, r0, r4
.L_2:
	bl note
	pop {r7, pc}
	.type outlined.2, %function
	.size outlined.2, 6
	.thumb_func
outlined.2:
	eors r0, r4
	b.w note
