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
	.global uart_send
	.type uart_send, %function
	.size uart_send, 24
	.thumb_func
uart_send:
	ldr r2, .L_0
	ldr r1, [r2, #12]
	movs r3, #8
	orrs r1, r3
	str r1, [r2, #12]
.L_1:
	ldr r1, [r2]
	lsls r1, r1, #24
	bpl .L_1
	str r0, [r2, #4]
	bx lr
.L_0:
	.word 0x40004400
