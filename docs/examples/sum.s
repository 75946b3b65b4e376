	.syntax unified
	.cpu cortex-m4
	.global sum
	.type sum, %function
sum:
	push {r8, lr}
	ldr r1, =samples
	movs r8, #0
1:	subs r0, #1
	ldr r2, [r1, r0, lsl #2]
	and r2, r2, #0xff0
	add r3, r2, #1
	add r8, r3
	bne 1b
	mov r0, r8
	pop {r8, pc}
