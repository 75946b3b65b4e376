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
	.global choose
	.type choose, %function
	.size choose, 20
	.thumb_func
choose:
	cmp r0, #8
	bhs .L_0
	adr r1, .L_1
	ldrb r1, [r0, r1]
.L_0:
	mov r0, r1
	bx lr
.L_1:
	.word 0x215a0411, 0x4d78083d
	.global prescaler
	.type prescaler, %function
	.size prescaler, 20
	.thumb_func
prescaler:
	and r0, r0, #7
	adr r1, .L_2
	ldrb r0, [r0, r1]
	bx lr
	.zero 2
.L_2:
	.word 0x180a0301, 0xc87d6032
