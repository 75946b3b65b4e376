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
	.size print_number, 32
	.thumb_func
print_number:
	push {r4-r6, lr}
	mov r5, r0
	movs r6, #10
	udiv r4, r5, r6
	cmp r4, #0
	beq .L_0
	mov r0, r4
	bl print_number
.L_0:
	mls r0, r4, r6, r5
	adds r0, #48
	bl putchar
	pop {r4-r6, pc}
	.global main
	.type main, %function
	.size main, 80
	.thumb_func
main:
	push {r4, lr}
	adr r0, .L_1
	bl puts
	movs r4, #2
.L_4:
	movs r0, #2
.L_5:
	adds r1, r0, #1
	udiv r2, r4, r0
	muls r2, r0, r2
	cmp r4, r2
	bne .L_2
	cmp r0, r4
	bne .L_3
	movs r0, #32
	bl putchar
	mov r0, r4
	bl print_number
.L_3:
	adds r4, #1
	cmp r4, #30
	bne .L_4
	movs r0, #10
	bl putchar
	movs r0, #0
	pop {r4, pc}
.L_2:
	mov r0, r1
	b .L_5
.L_1:
	.ascii "primes below 30:\000\000\000\000"
