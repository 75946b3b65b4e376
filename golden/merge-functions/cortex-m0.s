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
	.global total
	.type total, %function
	.size total, 2
	.thumb_func
total:
	b .L_0
	.global sum
	.type sum, %function
	.size sum, 16
	.thumb_func
sum:
.L_0:
	movs r2, #0
.L_2:
	subs r1, #1
	bge .L_1
	mov r0, r2
	bx lr
.L_1:
	ldm r0!, {r3}
	adds r2, r3, r2
	b .L_2
	.global wait_receive
	.type wait_receive, %function
	.size wait_receive, 4
	.thumb_func
wait_receive:
	movs r2, #32
	movs r3, #5
	.type wait_receive.merged, %function
	.size wait_receive.merged, 32
	.thumb_func
wait_receive.merged:
	push {r4, lr}
.L_4:
	ldr r4, [r0, #4]
	tst r4, r2
	beq .L_3
	str r2, [r0, #8]
	ldr r0, [r0]
	pop {r4, pc}
.L_3:
	subs r1, #1
	bge .L_4
	mov r1, r3
	adr r0, .L_5
	bl report
	movs r0, #0
	mvns r0, r0
	pop {r4, pc}
	.global wait_send
	.type wait_send, %function
	.size wait_send, 6
	.thumb_func
wait_send:
	movs r2, #128
	movs r3, #6
	b wait_receive.merged
	.global wait_idle
	.type wait_idle, %function
	.size wait_idle, 6
	.thumb_func
wait_idle:
	movs r2, #16
	movs r3, #9
	b wait_receive.merged
	.global push_float
	.type push_float, %function
	.size push_float, 14
	.thumb_func
push_float:
	push {r4, lr}
	movs r4, #1
	b .L_6
.L_5:
	.ascii "timeout\000"
	.global push_double
	.type push_double, %function
	.size push_double, 10
	.thumb_func
push_double:
	push {r4, lr}
	movs r4, #0
.L_6:
	bl push_float.merged
	pop {r4, pc}
	.type push_float.merged, %function
	.size push_float.merged, 108
	.thumb_func
push_float.merged:
	push {r0, r1, r3-r7, lr}
	str r4, [sp]
	mov r6, r0
	mov r7, r1
	mov r4, r2
	bl lock
	ldr r0, [sp]
	rsbs r0, r0, #0
	lsls r0, r0, #2
	adds r0, #16
	bl allocate
	movs r5, r0
	ldr r0, .L_7
	bne .L_8
	ldr r1, [r0]
	adr r0, .L_9
	bl report
	mov r5, r6
	b .L_10
.L_8:
	ldr r1, [sp]
	cmp r1, #0
	beq .L_11
	str r7, [r5]
	adds r1, r5, #4
	b .L_12
.L_11:
	str r4, [r5]
	ldr r1, [sp, #8]
	str r1, [r5, #4]
	mov r1, r5
	adds r1, #8
.L_12:
	str r6, [r1]
	ldr r1, [r0]
	adds r1, #1
	str r1, [r0]
	adr r0, .L_13
	bl report
.L_10:
	bl unlock
	mov r0, r5
	pop {r1-r7, pc}
	.zero 2
.L_7:
	.word serial
.L_13:
	.ascii "pushed\000\000"
.L_9:
	.byte 102, 117, 108, 108, 0, 0
