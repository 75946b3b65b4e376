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
	.global dispatch
	.type dispatch, %function
	.size dispatch, 76
	.thumb_func
dispatch:
	push {r4, lr}
	mov r4, r1
	cmp r0, #5
	bls .L_0
	mov r1, r0
	adr r0, .L_1
	bl report
	movs r0, #0
	mvns r0, r0
	pop {r4, pc}
.L_0:
	add r0, pc
	ldrb r0, [r0, #2]
	add pc, r0
	.byte 22, 4, 10, 14, 18, 22
	bl stop
	pop {r4, pc}
	lsls r0, r4, #1
	pop {r4, pc}
	mov r0, r4
	pop {r4, pc}
	bl stop
	mov r0, r4
	bl start
	pop {r4, pc}
.L_1:
	.ascii "unknown command\000"
