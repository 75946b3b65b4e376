.syntax unified
.cpu cortex-m33
.fpu fpv5-d16
.thumb
.balign 4
@ ldc.i T1
	ldc p4, c15, [r12, #96]
	ldc p15, c11, [r4, #-672]
	ldc p9, c8, [sp, #-892]
@ ldc.pre T1
	ldc p4, c15, [r12, #96]!
	ldc p15, c11, [r4, #-672]!
	ldc p9, c8, [sp, #-892]!
@ ldc.post T1
	ldc p4, c15, [r12], #96
	ldc p15, c11, [r4], #-672
	ldc p9, c8, [sp], #-892
@ ldc.unindexed T1
	ldc p0, c0, [r0], {0}
	ldc p4, c15, [r12], {24}
	ldc p15, c11, [r4], {168}
@ ldc.lit T1
	ldc p15, c15, [pc, #1020]
	ldc p4, c15, [pc, #96]
	ldc p15, c11, [pc, #-672]
@ ldcl.i T1
	ldcl p4, c15, [r12, #96]
	ldcl p15, c11, [r4, #-672]
	ldcl p9, c8, [sp, #892]
@ ldcl.pre T1
	ldcl p4, c15, [r12, #96]!
	ldcl p15, c11, [r4, #-672]!
	ldcl p9, c8, [sp, #892]!
@ ldcl.post T1
	ldcl p4, c15, [r12], #96
	ldcl p15, c11, [r4], #-672
	ldcl p9, c8, [sp], #892
@ ldcl.unindexed T1
	ldcl p0, c0, [r0], {0}
	ldcl p4, c15, [r12], {24}
	ldcl p15, c11, [r4], {168}
@ ldcl.lit T1
	ldcl p15, c15, [pc, #1020]
	ldcl p4, c15, [pc, #96]
	ldcl p15, c11, [pc, #-672]
@ stc.i T1
	stc p4, c15, [r12, #96]
	stc p15, c11, [r4, #-672]
	stc p9, c8, [sp, #-892]
@ stc.pre T1
	stc p4, c15, [r12, #96]!
	stc p15, c11, [r4, #-672]!
	stc p9, c8, [sp, #-892]!
@ stc.post T1
	stc p4, c15, [r12], #96
	stc p15, c11, [r4], #-672
	stc p9, c8, [sp], #-892
@ stc.unindexed T1
	stc p0, c0, [r0], {0}
	stc p4, c15, [r12], {24}
	stc p15, c11, [r4], {168}
@ stcl.i T1
	stcl p4, c15, [r12, #96]
	stcl p15, c11, [r4, #-672]
	stcl p9, c8, [sp, #892]
@ stcl.pre T1
	stcl p4, c15, [r12, #96]!
	stcl p15, c11, [r4, #-672]!
	stcl p9, c8, [sp, #892]!
@ stcl.post T1
	stcl p4, c15, [r12], #96
	stcl p15, c11, [r4], #-672
	stcl p9, c8, [sp], #892
@ stcl.unindexed T1
	stcl p0, c0, [r0], {0}
	stcl p4, c15, [r12], {24}
	stcl p15, c11, [r4], {168}
@ mrc2.flags T2
	mrc2 p0, #0, APSR_nzcv, c0, c0, #0
	mrc2 p15, #7, APSR_nzcv, c15, c15, #7
	mrc2 p7, #2, APSR_nzcv, c8, c8, #0
@ ldc2.i T2
	ldc2 p4, c15, [r12, #96]
	ldc2 p15, c11, [r4, #-672]
	ldc2 p9, c8, [sp, #-892]
@ ldc2.pre T2
	ldc2 p4, c15, [r12, #96]!
	ldc2 p15, c11, [r4, #-672]!
	ldc2 p9, c8, [sp, #-892]!
@ ldc2.post T2
	ldc2 p4, c15, [r12], #96
	ldc2 p15, c11, [r4], #-672
	ldc2 p9, c8, [sp], #-892
@ ldc2.unindexed T2
	ldc2 p0, c0, [r0], {0}
	ldc2 p4, c15, [r12], {24}
	ldc2 p15, c11, [r4], {168}
@ ldc2.lit T2
	ldc2 p15, c15, [pc, #1020]
	ldc2 p4, c15, [pc, #96]
	ldc2 p15, c11, [pc, #-672]
@ ldc2l.i T2
	ldc2l p4, c15, [r12, #96]
	ldc2l p15, c11, [r4, #-672]
	ldc2l p9, c8, [sp, #892]
@ ldc2l.pre T2
	ldc2l p4, c15, [r12, #96]!
	ldc2l p15, c11, [r4, #-672]!
	ldc2l p9, c8, [sp, #892]!
@ ldc2l.post T2
	ldc2l p4, c15, [r12], #96
	ldc2l p15, c11, [r4], #-672
	ldc2l p9, c8, [sp], #892
@ ldc2l.unindexed T2
	ldc2l p0, c0, [r0], {0}
	ldc2l p4, c15, [r12], {24}
	ldc2l p15, c11, [r4], {168}
@ ldc2l.lit T2
	ldc2l p15, c15, [pc, #1020]
	ldc2l p4, c15, [pc, #96]
	ldc2l p15, c11, [pc, #-672]
@ stc2.i T2
	stc2 p4, c15, [r12, #96]
	stc2 p15, c11, [r4, #-672]
	stc2 p9, c8, [sp, #-892]
@ stc2.pre T2
	stc2 p4, c15, [r12, #96]!
	stc2 p15, c11, [r4, #-672]!
	stc2 p9, c8, [sp, #-892]!
@ stc2.post T2
	stc2 p4, c15, [r12], #96
	stc2 p15, c11, [r4], #-672
	stc2 p9, c8, [sp], #-892
@ stc2.unindexed T2
	stc2 p0, c0, [r0], {0}
	stc2 p4, c15, [r12], {24}
	stc2 p15, c11, [r4], {168}
@ stc2l.i T2
	stc2l p4, c15, [r12, #96]
	stc2l p15, c11, [r4, #-672]
	stc2l p9, c8, [sp, #892]
@ stc2l.pre T2
	stc2l p4, c15, [r12, #96]!
	stc2l p15, c11, [r4, #-672]!
	stc2l p9, c8, [sp, #892]!
@ stc2l.post T2
	stc2l p4, c15, [r12], #96
	stc2l p15, c11, [r4], #-672
	stc2l p9, c8, [sp], #892
@ stc2l.unindexed T2
	stc2l p0, c0, [r0], {0}
	stc2l p4, c15, [r12], {24}
	stc2l p15, c11, [r4], {168}
