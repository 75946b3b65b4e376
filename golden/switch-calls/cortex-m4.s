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
	.global dispatch
	.type dispatch, %function
	.size dispatch, 74
	.thumb_func
dispatch:
	push {r4, lr}
	mov r4, r1
	cmp r0, #5
	bls .L_0
	mov r1, r0
	adr r0, .L_1
	bl report
	mov.w r0, #0xffffffff
	pop {r4, pc}
.L_0:
	tbb [pc, r0]
	.byte 20, 11, 14, 16, 18, 20
.L_1:
	.ascii "unknown command\000"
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
