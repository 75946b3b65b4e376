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
	.global tenth
	.type tenth, %function
	.size tenth, 8
	.thumb_func
tenth:
	movs r1, #10
	udiv r0, r0, r1
	bx lr
	.global copy_word
	.type copy_word, %function
	.size copy_word, 6
	.thumb_func
copy_word:
	ldr r1, [r2, #4]
	str r1, [r2]
	bx lr
	.global copy_bytes
	.type copy_bytes, %function
	.size copy_bytes, 18
	.thumb_func
copy_bytes:
	push {r3, lr}
	mov r0, r2
	add.w r1, r0, #8
	movs r2, #7
	bl __aeabi_memcpy
	movs r0, #0
	pop {r3, pc}
