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
	.type send, %function
	.size send, 14
	.thumb_func
send:
	ldr r2, .L_0
	ldr r1, [r2]
	cmp r1, #0
	bmi send
	str r0, [r2, #4]
	movs r0, #0
	bx lr
	.global main
	.type main, %function
	.size main, 26
	.thumb_func
main:
	push {lr}
	movs r0, #111
	bl send
	movs r0, #107
	bl send
	movs r0, #10
	bl send
	pop {pc}
.L_0:
	.word 0x40004800
