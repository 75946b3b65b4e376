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
	.type print_number, %function
	.size print_number, 28
	.thumb_func
print_number:
	push {r4, lr}
	movs r1, #10
	bl __aeabi_uidivmod
	mov r4, r1
	cmp r0, #0
	beq .L_0
	bl print_number
.L_0:
	mov r0, r4
	adds r0, #48
	bl putchar
	pop {r4, pc}
	.global main
	.type main, %function
	.size main, 82
	.thumb_func
main:
	push {r3-r5, lr}
	adr r0, .L_1
	bl puts
	movs r4, #2
.L_5:
	movs r5, #2
.L_3:
	mov r0, r4
	mov r1, r5
	bl __aeabi_uidivmod
	adds r0, r5, #1
	cmp r1, #0
	beq .L_2
	mov r5, r0
	b .L_3
	.zero 2
.L_1:
	.ascii "primes below 30:\000\000"
.L_2:
	cmp r5, r4
	bne .L_4
	movs r0, #32
	bl putchar
	mov r0, r4
	bl print_number
.L_4:
	adds r4, #1
	cmp r4, #30
	bne .L_5
	movs r0, #10
	bl putchar
	movs r0, #0
	pop {r3-r5, pc}
