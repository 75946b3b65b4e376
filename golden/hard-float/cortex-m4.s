	.syntax unified
	.cpu cortex-m4
	.fpu fpv4-sp-d16
	.eabi_attribute 6, 13
	.eabi_attribute 7, 77
	.eabi_attribute 9, 2
	.eabi_attribute 10, 6
	.eabi_attribute 20, 1
	.eabi_attribute 23, 3
	.eabi_attribute 24, 1
	.eabi_attribute 25, 1
	.eabi_attribute 27, 1
	.eabi_attribute 28, 1
	.eabi_attribute 34, 1
	.eabi_attribute 38, 1
	.thumb

	.section .text,"ax",%progbits
	.balign 4
	.global filter
	.type filter, %function
	.size filter, 28
	.thumb_func
filter:
	vsub.f32 s1, s1, s0
	vmov.f32 s2, #0.125
	vmla.f32 s0, s1, s2
	vcmp.f32 s0, #0
	vmrs APSR_nzcv, fpscr
	bpl .L_0
	vldr s0, .L_1
.L_0:
	bx lr
	.global scale
	.type scale, %function
	.size scale, 24
	.thumb_func
scale:
	push {r3, lr}
	vmov r0, r1, d0
	vmov r2, r3, d1
	bl __aeabi_dmul
	bl __aeabi_d2iz
	pop {r3, pc}
.L_1:
	.zero 4
