	.syntax unified
	.cpu cortex-m0
	.fpu softvfp
	.eabi_attribute 6, 12
	.eabi_attribute 7, 77
	.eabi_attribute 9, 1
	.eabi_attribute 18, 4
	.eabi_attribute 20, 1
	.eabi_attribute 23, 3
	.eabi_attribute 24, 1
	.eabi_attribute 25, 1
	.eabi_attribute 26, 2
	.eabi_attribute 38, 1
	.thumb
	.file "ring.c"

	.section .text,"ax",%progbits
	.balign 4
	.global ring_put
	.type ring_put, %function
	.size ring_put, 60
	.thumb_func
ring_put:
	push {r4, lr}
	ldr r2, .L_0
	ldrh r1, [r2, #32]
	adds r3, r1, #1
	lsls r3, r3, #27
	lsrs r3, r3, #27
	ldrh r4, [r2, #34]
	cmp r3, r4
	bne .L_1
	movs r0, #0
	pop {r4, pc}
.L_1:
	strb r0, [r1, r2]
	strh r3, [r2, #32]
	ldr r1, [r2, #40]
	cmp r0, r1
	bge .L_2
	str r0, [r2, #40]
.L_2:
	ldr r1, [r2, #44]
	cmp r0, r1
	ble .L_3
	str r0, [r2, #44]
.L_3:
	ldr r1, [r2, #48]
	ldr r3, [r2, #52]
	asrs r4, r0, #31
	adds r0, r1, r0
	adcs r3, r4
	str r0, [r2, #48]
	str r3, [r2, #52]
	movs r0, #1
	pop {r4, pc}
	.global ring_report
	.type ring_report, %function
	.size ring_report, 132
	.thumb_func
ring_report:
	push {r4-r7, lr}
	sub sp, #108
	mov r6, r0
	mov r4, r2
	mov r5, r3
	add r0, sp, #48
	ldr r1, .L_0
	movs r2, #56
	bl __aeabi_memcpy4
	add r0, sp, #8
	movs r1, #33
	bl __aeabi_memclr4
	add r1, sp, #48
	ldrh r0, [r1, #32]
	ldrh r2, [r1, #34]
	add r3, sp, #8
.L_5:
	cmp r2, r0
	beq .L_4
	ldrb r7, [r1, r2]
	strb r7, [r3]
	adds r2, #1
	lsls r2, r2, #27
	lsrs r2, r2, #27
	strh r2, [r1, #34]
	adds r3, #1
	b .L_5
.L_4:
	cmp r6, #2
	ble .L_6
	bl abort
.L_6:
	ldr r0, [sp, #96]
	ldr r1, [sp, #100]
	bl __aeabi_l2d
	mov r2, r4
	mov r3, r5
	bl __aeabi_dmul
	lsls r2, r6, #2
	adr r3, .L_7
	ldr r2, [r2, r3]
	str r0, [sp]
	str r1, [sp, #4]
	mov r1, r2
	adr r0, .L_8
	add r2, sp, #8
	bl printf
	add sp, #108
	pop {r4-r7, pc}
.L_0:
	.word .L_9
	.type names, %object
	.size names, 12
names:
.L_7:
	.word .L.str.1
	.word .L.str.2
	.word .L.str.3
.L_8:
	.ascii "%s: %s %f\n\000\000"

	.section .bss,"aw",%nobits
	.balign 8
	.type ring, %object
	.size ring, 56
ring:
.L_9:
	.zero 56

	.section .rodata.str1.1,"aMS",%progbits,1
	.type .L.str.2, %object
	.size .L.str.2, 5
.L.str.2:
	.ascii "some\000"
	.type .L.str.3, %object
	.size .L.str.3, 5
.L.str.3:
	.ascii "full\000"
	.type .L.str.1, %object
	.size .L.str.1, 6
.L.str.1:
	.ascii "empty\000"
