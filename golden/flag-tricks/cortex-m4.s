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
	.global one_bit
	.type one_bit, %function
	.size one_bit, 8
	.thumb_func
one_bit:
	lsls r0, r0, #21
	bpl .L_0
	str r1, [r2]
.L_0:
	b .L_1
	.global common_bits
	.type common_bits, %function
	.size common_bits, 8
	.thumb_func
common_bits:
	tst r0, r1
	beq .L_1
	str r1, [r2]
.L_1:
	b .L_2
	.global minus_one
	.type minus_one, %function
	.size minus_one, 10
	.thumb_func
minus_one:
	adds r0, #1
.L_3:
	bne .L_2
	str r1, [r2]
.L_2:
	movs r0, #0
	bx lr
	.global low_bits
	.type low_bits, %function
	.size low_bits, 4
	.thumb_func
low_bits:
	lsls r0, r0, #22
	b .L_3
	.global three_ways
	.type three_ways, %function
	.size three_ways, 12
	.thumb_func
three_ways:
	cmp r0, r1
	beq .L_4
	ite lt
	strlt r1, [r2]
	ldrge r1, [r2]
.L_4:
	bx lr
