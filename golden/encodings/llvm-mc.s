.syntax unified
.cpu cortex-m33
.fpu fpv5-d16
.thumb
.balign 4
@ mrc2.flags T2
	mrc2 p0, #0, APSR_nzcv, c0, c0, #0
	mrc2 p15, #7, APSR_nzcv, c15, c15, #7
	mrc2 p9, #2, APSR_nzcv, c4, c5, #1
