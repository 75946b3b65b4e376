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
	.type print_number, %function
	.size print_number, 28
	.thumb_func
print_number:
	push {r4-r6, lr}
	mov r5, r4
	movs r6, #10
	udiv r4, r5, r6
	cbz r4, .L_0
	bl print_number
.L_0:
	mls r0, r4, r6, r5
	adds r0, #48
	bl putchar
	pop {r4-r6, pc}
	.global main
	.type main, %function
	.size main, 76
	.thumb_func
main:
	push {r4, lr}
	adr r0, .L_1
	bl puts
	movs r4, #2
.L_5:
	movs r0, #2
.L_3:
	udiv r1, r4, r0
	muls r1, r0, r1
	adds r2, r0, #1
	cmp r4, r1
	beq .L_2
	mov r0, r2
	b .L_3
.L_1:
	.ascii "primes below 30:\000\000"
.L_2:
	cmp r0, r4
	bne .L_4
	movs r0, #32
	bl putchar
	bl print_number
.L_4:
	adds r4, #1
	cmp r4, #30
	bne .L_5
	movs r0, #10
	bl putchar
	movs r0, #0
	pop {r4, pc}
