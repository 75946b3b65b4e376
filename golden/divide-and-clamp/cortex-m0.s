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
	.global divide_once
	.type divide_once, %function
	.size divide_once, 16
	.thumb_func
divide_once:
	push {r4, lr}
	mov r4, r2
	movs r2, #1
	orrs r1, r2
	bl __aeabi_uidivmod
	str r1, [r4]
	pop {r4, pc}
	.global to_sample
	.type to_sample, %function
	.size to_sample, 18
	.thumb_func
to_sample:
	cmp r0, #127
	blt .L_0
	movs r0, #127
.L_0:
	mov r1, r0
	adds r1, #128
	bgt .L_1
	movs r0, #127
	mvns r0, r0
.L_1:
	bx lr
	.global to_pixel
	.type to_pixel, %function
	.size to_pixel, 12
	.thumb_func
to_pixel:
	asrs r1, r0, #31
	bics r0, r1
	cmp r0, #255
	blt .L_2
	movs r0, #255
.L_2:
	bx lr
