.syntax unified
.cpu cortex-m33
.fpu fpv5-d16
.thumb
.balign 4
@ mov.i T1
	movs r0, #0
	movs r7, #255
	movs r4, #24
@ mov.i T2
	mov.w r0, #0
	mov.w r4, #608
	movs.w r11, #0xaa00
@ movw T3
	movw r0, #0
	movw r4, #0xcf18
	movw r11, #0xe42a
@ movt T1
	movt r0, #0
	movt r4, #0xcf18
	movt r11, #0xe42a
@ mov.r T1
	mov r0, r0
	mov r0, r3
	mov r8, r5
@ mov.r T2
	movs r0, r0
	movs r7, r7
	movs r0, r3
@ mov.r T3
	mov.w r0, r0
	mov.w r4, r8
	mov.w r11, r10
@ mov.r T3
	movs.w r0, r0
	movs.w r4, r8
	movs.w r11, r10
@ mvn.i T1
	mvn r0, #0
	mvn r4, #608
	mvns r11, #0xaa000000
@ mvn.r T1
	mvns r0, r0
	mvns r7, r7
	mvns r0, r3
@ mvn.r T2
	mvn.w r0, r0
	mvn.w r4, r8, lsr #28
	mvns.w r11, r10, asr #16
@ add.i T2
	adds r0, #0
	adds r7, #255
	adds r4, #24
@ add.i T1
	adds r0, r3, #0
	adds r0, r5, #6
	adds r2, r5, #4
@ add.i T1 (sp)
	add r0, sp, #0
	add r7, sp, #1020
	add r4, sp, #96
@ add.i T2 (sp)
	add sp, #0
	add sp, #508
	add sp, #96
@ add.i T3
	add.w r0, r0, #0
	adds.w r4, r12, #0x2600000
	add.w r11, lr, #0xaa00
@ add.i T3 (sp)
	add.w r0, sp, #0
	add.w r4, sp, #0x2600000
	adds.w r11, sp, #0xaa000000
@ addw T4
	addw r0, r0, #0
	addw r4, r12, #1816
	addw r11, lr, #1066
@ addw T4 (sp)
	addw r0, sp, #0
	addw r4, sp, #1816
	addw r11, sp, #3114
@ add.r T1
	adds r0, r0, r0
	adds r7, r7, r7
	adds r0, r3, r0
@ add.r T2
	add r0, r0
	add r0, r3
	add r8, r5
@ add.r T1 (sp)
	add r0, sp, r0
	add pc, sp, pc
	add r8, sp, r8
@ add.r T3
	add.w r0, r0, r0
	adds.w r4, r12, r8, lsr #28
	add.w r11, lr, r10, asr #16
@ add.r T3 (sp)
	add.w r0, sp, r0
	add.w r4, sp, r8, lsr #28
	adds.w r11, sp, r10, asr #16
@ sub.i T2
	subs r0, #0
	subs r7, #255
	subs r4, #24
@ sub.i T1
	subs r0, r3, #0
	subs r0, r5, #6
	subs r2, r5, #4
@ sub.i T1 (sp)
	sub sp, #0
	sub sp, #508
	sub sp, #96
@ sub.i T3
	sub.w r0, r0, #0
	subs.w r4, r12, #608
	sub.w r11, lr, #0xaa000000
@ sub.i T2 (sp)
	sub.w r0, sp, #0
	sub.w r4, sp, #0x2600000
	subs.w r11, sp, #0xaa00
@ subw T4
	subw r0, r0, #0
	subw r4, r12, #3864
	subw r11, lr, #3114
@ subw T3 (sp)
	subw r0, sp, #0
	subw r4, sp, #1816
	subw r11, sp, #1066
@ sub.r T1
	subs r0, r0, r0
	subs r7, r7, r7
	subs r0, r3, r0
@ sub.r T2
	sub.w r0, r0, r0
	subs.w r4, r12, r8, lsr #28
	sub.w r11, lr, r10, asr #16
@ sub.r T1 (sp)
	sub.w r0, sp, r0
	sub.w r4, sp, r8, lsr #28
	subs.w r11, sp, r10, asr #16
@ rsb.i T1
	rsbs r0, r0, #0
	rsbs r7, r7, #0
	rsbs r0, r3, #0
@ rsb.i T2
	rsb.w r0, r0, #0
	rsbs.w r4, r12, #608
	rsb.w r11, lr, #0xaa00
@ rsb.r T1
	rsb r0, r0, r0
	rsbs r4, r12, r8, lsr #28
	rsb r11, lr, r10, asr #16
@ adc.i T1
	adc r0, r0, #0
	adcs r4, r12, #608
	adc r11, lr, #0xaa00
@ adc.r T1
	adcs r0, r0
	adcs r7, r7
	adcs r0, r3
@ adc.r T2
	adc.w r0, r0, r0
	adcs.w r4, r12, r8, lsr #28
	adc.w r11, lr, r10, asr #16
@ sbc.i T1
	sbc r0, r0, #0
	sbcs r4, r12, #0x2600000
	sbc r11, lr, #0xaa00
@ sbc.r T1
	sbcs r0, r0
	sbcs r7, r7
	sbcs r0, r3
@ sbc.r T2
	sbc.w r0, r0, r0
	sbcs.w r4, r12, r8, lsr #28
	sbc.w r11, lr, r10, asr #16
@ and.i T1
	and r0, r0, #0
	ands r4, r12, #0x2600000
	and r11, lr, #0xaa000000
@ and.r T1
	ands r0, r0
	ands r7, r7
	ands r0, r3
@ and.r T2
	and.w r0, r0, r0
	ands.w r4, r12, r8, lsr #28
	and.w r11, lr, r10, asr #16
@ bic.i T1
	bic r0, r0, #0
	bics r4, r12, #608
	bic r11, lr, #0xaa00
@ bic.r T1
	bics r0, r0
	bics r7, r7
	bics r0, r3
@ bic.r T2
	bic.w r0, r0, r0
	bics.w r4, r12, r8, lsr #28
	bic.w r11, lr, r10, asr #16
@ orr.i T1
	orr r0, r0, #0
	orrs r4, r12, #608
	orr r11, lr, #0xaa000000
@ orr.r T1
	orrs r0, r0
	orrs r7, r7
	orrs r0, r3
@ orr.r T2
	orr.w r0, r0, r0
	orrs.w r4, r12, r8, lsr #28
	orr.w r11, lr, r10, asr #16
@ orn.i T1
	orn r0, r0, #0
	orns r4, r12, #0x2600000
	orn r11, lr, #0xaa000000
@ orn.r T1
	orn r0, r0, r0
	orns r4, r12, r8, lsr #28
	orn r11, lr, r10, asr #16
@ eor.i T1
	eor r0, r0, #0
	eors r4, r12, #0x2600000
	eor r11, lr, #0xaa00
@ eor.r T1
	eors r0, r0
	eors r7, r7
	eors r0, r3
@ eor.r T2
	eor.w r0, r0, r0
	eors.w r4, r12, r8, lsr #28
	eor.w r11, lr, r10, asr #16
@ cmp.i T1
	cmp r0, #0
	cmp r7, #255
	cmp r4, #24
@ cmp.i T2
	cmp.w r0, #0
	cmp.w r7, #0x9800
	cmp.w r10, #1344
@ cmp.r T1
	cmp r0, r0
	cmp r7, r7
	cmp r0, r3
@ cmp.r T2
	cmp r8, r5
	cmp r5, r10
	cmp r1, r10
@ cmp.r T3
	cmp.w r0, r0
	cmp.w r7, r8, lsr #16
	cmp.w r10, r8, asr #26
@ cmn.i T1
	cmn r0, #0
	cmn r7, #0x98000000
	cmn r10, #1344
@ cmn.r T1
	cmn r0, r0
	cmn r7, r7
	cmn r0, r3
@ cmn.r T2
	cmn.w r0, r0
	cmn.w r7, r8, lsr #16
	cmn.w r10, r8, asr #26
@ tst.i T1
	tst r0, #0
	tst r7, #0x98000000
	tst r10, #1344
@ tst.r T1
	tst r0, r0
	tst r7, r7
	tst r0, r3
@ tst.r T2
	tst.w r0, r0
	tst.w r7, r8, lsr #16
	tst.w r10, r8, asr #26
@ teq.i T1
	teq r0, #0
	teq r7, #0x98000000
	teq r10, #1344
@ teq.r T1
	teq r0, r0
	teq r7, r8, lsr #16
	teq r10, r8, asr #26
@ lsl.i T1
	lsls r7, r7, #31
	lsls r0, r3, #16
	lsls r0, r5, #30
@ lsl.i T2
	lsl.w r4, r8, #28
	lsls.w r11, r10, #16
	lsls.w r0, r5, #13
@ lsl.r T1
	lsls r0, r0
	lsls r7, r7
	lsls r0, r3
@ lsl.r T2
	lsl.w r0, r0, r0
	lsl.w r4, r9, r8
	lsl.w r0, r2, r5
@ lsr.i T1
	lsrs r0, r0, #32
	lsrs r7, r7, #31
	lsrs r0, r3, #16
@ lsr.i T2
	lsr.w r0, r0, #32
	lsr.w r7, r8, #28
	lsrs.w r4, r8, #14
@ lsr.r T1
	lsrs r0, r0
	lsrs r7, r7
	lsrs r0, r3
@ lsr.r T2
	lsr.w r0, r0, r0
	lsr.w r4, r9, r8
	lsr.w r0, r2, r5
@ asr.i T1
	asrs r0, r0, #32
	asrs r7, r7, #31
	asrs r0, r3, #16
@ asr.i T2
	asr.w r0, r0, #32
	asr.w r10, r8, #28
	asrs.w r9, r8, #10
@ asr.r T1
	asrs r0, r0
	asrs r7, r7
	asrs r0, r3
@ asr.r T2
	asr.w r0, r0, r0
	asr.w r4, r9, r8
	asr.w r0, r2, r5
@ ror.i T1
	ror lr, r8, #6
	ror r10, r10, #31
	rors r0, r5, #20
@ ror.r T1
	rors r0, r0
	rors r7, r7
	rors r0, r3
@ ror.r T2
	ror.w r0, r0, r0
	ror.w r4, r9, r8
	ror.w r0, r2, r5
@ rrx T1
	rrx r0, r0
	rrx lr, r8
	rrx r10, r10
@ sxth T1
	sxth r0, r0
	sxth r7, r7
	sxth r0, r3
@ sxth T2
	sxth.w r0, r0
	sxth.w r12, r8, ror #8
	sxth.w r7, r8, ror #16
@ sxtah T1
	sxtah r0, r0, r0
	sxtah r12, lr, r8, ror #8
	sxtah r5, r8, r10, ror #16
@ uxth T1
	uxth r0, r0
	uxth r7, r7
	uxth r0, r3
@ uxth T2
	uxth.w r0, r0
	uxth.w r12, r8, ror #8
	uxth.w r7, r8, ror #16
@ uxtah T1
	uxtah r0, r0, r0
	uxtah r12, lr, r8, ror #8
	uxtah r5, r8, r10, ror #16
@ sxtb16 T1
	sxtb16 r0, r0
	sxtb16 r12, r8, ror #8
	sxtb16 r7, r8, ror #16
@ sxtab16 T1
	sxtab16 r0, r0, r0
	sxtab16 r12, lr, r8, ror #8
	sxtab16 r5, r8, r10, ror #16
@ uxtb16 T1
	uxtb16 r0, r0
	uxtb16 r12, r8, ror #8
	uxtb16 r7, r8, ror #16
@ uxtab16 T1
	uxtab16 r0, r0, r0
	uxtab16 r12, lr, r8, ror #8
	uxtab16 r5, r8, r10, ror #16
@ sxtb T1
	sxtb r0, r0
	sxtb r7, r7
	sxtb r0, r3
@ sxtb T2
	sxtb.w r0, r0
	sxtb.w r12, r8, ror #8
	sxtb.w r7, r8, ror #16
@ sxtab T1
	sxtab r0, r0, r0
	sxtab r12, lr, r8, ror #8
	sxtab r5, r8, r10, ror #16
@ uxtb T1
	uxtb r0, r0
	uxtb r7, r7
	uxtb r0, r3
@ uxtb T2
	uxtb.w r0, r0
	uxtb.w r12, r8, ror #8
	uxtb.w r7, r8, ror #16
@ uxtab T1
	uxtab r0, r0, r0
	uxtab r12, lr, r8, ror #8
	uxtab r5, r8, r10, ror #16
@ rev T1
	rev r0, r0
	rev r7, r7
	rev r0, r3
@ rev T2
	rev.w r0, r0
	rev.w r7, r12
	rev.w lr, r11
@ rev16 T1
	rev16 r0, r0
	rev16 r7, r7
	rev16 r0, r3
@ rev16 T2
	rev16.w r0, r0
	rev16.w r0, r12
	rev16.w r7, r8
@ revsh T1
	revsh r0, r0
	revsh r7, r7
	revsh r0, r3
@ revsh T2
	revsh.w r0, r0
	revsh.w r1, r8
	revsh.w r5, r8
@ bfi T1
	bfi r0, r0, #0, #1
	bfi r0, r2, #13, #9
	bfi r0, r8, #5, #13
@ bfc T1
	bfc r0, #0, #1
	bfc r9, #3, #29
	bfc r0, #13, #9
@ sbfx T1
	sbfx r0, r0, #0, #1
	sbfx r11, lr, #16, #11
	sbfx r5, r3, #8, #7
@ ubfx T1
	ubfx r0, r0, #0, #1
	ubfx r11, lr, #16, #11
	ubfx r5, r3, #8, #7
@ rbit T1
	rbit r0, r0
	rbit r2, r9
	rbit r8, r7
@ clz T1
	clz r0, r0
	clz r7, r12
	clz lr, r11
@ pkhbt T1
	pkhbt r0, r0, r0
	pkhbt r5, r3, r6, lsl #8
	pkhbt r1, r11, r9, lsl #2
@ pkhtb T1
	pkhtb r11, lr, r10, asr #16
	pkhtb r6, r10, r8, asr #15
	pkhtb lr, r5, r11, asr #6
@ ssat T1
	ssat r0, #1, r0
	ssat r4, #25, r12, asr #28
	ssat r11, #11, lr, asr #16
@ ssat16 T1
	ssat16 r0, #1, r0
	ssat16 r4, #9, r12
	ssat16 r11, #11, lr
@ usat T1
	usat r0, #0, r0
	usat r4, #24, r12, asr #28
	usat r11, #10, lr, asr #16
@ usat16 T1
	usat16 r0, #0, r0
	usat16 r4, #8, r12
	usat16 r11, #10, lr
@ ldr.i T1
	ldr r0, [r0]
	ldr r7, [r7, #124]
	ldr r0, [r3, #64]
@ ldr.i T2
	ldr r0, [sp]
	ldr r7, [sp, #1020]
	ldr r4, [sp, #96]
@ ldr.i T3
	ldr.w r0, [r0]
	ldr.w pc, [r12, #1048]
	ldr.w r11, [r4, #4008]
@ ldr.i T4
	ldr r7, [r12, #-168]
	ldr r11, [r10, #-42]
	ldr r7, [r10, #-223]
@ ldr.pre T4
	ldr r6, [r7, #-24]!
	ldr r12, [r11, #168]!
	ldr r0, [r1, #42]!
@ ldr.post T4
	ldr r10, [r6], #-24
	ldr r8, [lr], #168
	ldr r11, [r7], #42
@ ldr.r T1
	ldr r0, [r0, r0]
	ldr r7, [r7, r7]
	ldr r0, [r3, r0]
@ ldr.r T2
	ldr.w r0, [r0, r0]
	ldr.w pc, [r12, r8, lsl #1]
	ldr.w r11, [r4, r8, lsl #2]
@ ldrt T1
	ldrt r0, [r0]
	ldrt r1, [r11, #168]
	ldrt r6, [r7, #42]
@ ldr.lit T1
	ldr r0, [pc, #0]
	ldr r7, [pc, #1020]
	ldr r4, [pc, #96]
@ ldr.lit T2
	ldr.w r11, [pc, #-4008]
	ldr.w r12, [pc, #2858]
	ldr.w r8, [pc, #2527]
@ ldrh.i T1
	ldrh r0, [r0]
	ldrh r7, [r7, #62]
	ldrh r0, [r3, #32]
@ ldrh.i T2
	ldrh.w r0, [r0]
	ldrh.w r11, [r4, #4008]
	ldrh.w r12, [lr, #2858]
@ ldrh.i T3
	ldrh r7, [r12, #-168]
	ldrh r11, [r10, #-42]
	ldrh r7, [r10, #-223]
@ ldrh.pre T3
	ldrh r6, [r7, #-24]!
	ldrh r12, [r11, #168]!
	ldrh r0, [r1, #42]!
@ ldrh.post T3
	ldrh r10, [r6], #-24
	ldrh r8, [lr], #168
	ldrh r11, [r7], #42
@ ldrh.r T1
	ldrh r0, [r0, r0]
	ldrh r7, [r7, r7]
	ldrh r0, [r3, r0]
@ ldrh.r T2
	ldrh.w r0, [r0, r0]
	ldrh.w r11, [r4, r8, lsl #2]
	ldrh.w r12, [lr, r10, lsl #2]
@ ldrht T1
	ldrht r0, [r0]
	ldrht r1, [r11, #168]
	ldrht r6, [r7, #42]
@ ldrh.lit T1
	ldrh r11, [pc, #-4008]
	ldrh r12, [pc, #-2858]
	ldrh r8, [pc, #-2527]
@ ldrb.i T1
	ldrb r0, [r0]
	ldrb r7, [r7, #31]
	ldrb r0, [r3, #16]
@ ldrb.i T2
	ldrb.w r0, [r0]
	ldrb.w r11, [r4, #4008]
	ldrb.w r12, [lr, #2858]
@ ldrb.i T3
	ldrb r7, [r12, #-168]
	ldrb r11, [r10, #-42]
	ldrb r7, [r10, #-223]
@ ldrb.pre T3
	ldrb r6, [r7, #-24]!
	ldrb r12, [r11, #168]!
	ldrb r0, [r1, #42]!
@ ldrb.post T3
	ldrb r10, [r6], #-24
	ldrb r8, [lr], #168
	ldrb r11, [r7], #42
@ ldrb.r T1
	ldrb r0, [r0, r0]
	ldrb r7, [r7, r7]
	ldrb r0, [r3, r0]
@ ldrb.r T2
	ldrb.w r0, [r0, r0]
	ldrb.w r11, [r4, r8, lsl #2]
	ldrb.w r12, [lr, r10, lsl #2]
@ ldrbt T1
	ldrbt r0, [r0]
	ldrbt r1, [r11, #168]
	ldrbt r6, [r7, #42]
@ ldrb.lit T1
	ldrb r11, [pc, #-4008]
	ldrb r12, [pc, #2858]
	ldrb r8, [pc, #-2527]
@ ldrsh.i T1
	ldrsh r0, [r0]
	ldrsh r11, [r4, #4008]
	ldrsh r12, [lr, #2858]
@ ldrsh.i T2
	ldrsh r7, [r12, #-168]
	ldrsh r11, [r10, #-42]
	ldrsh r7, [r10, #-223]
@ ldrsh.pre T2
	ldrsh r6, [r7, #-24]!
	ldrsh r12, [r11, #168]!
	ldrsh r0, [r1, #42]!
@ ldrsh.post T2
	ldrsh r10, [r6], #-24
	ldrsh r8, [lr], #168
	ldrsh r11, [r7], #42
@ ldrsh.r T1
	ldrsh r0, [r0, r0]
	ldrsh r7, [r7, r7]
	ldrsh r0, [r3, r0]
@ ldrsh.r T2
	ldrsh.w r0, [r0, r0]
	ldrsh.w r11, [r4, r8, lsl #2]
	ldrsh.w r12, [lr, r10, lsl #2]
@ ldrsht T1
	ldrsht r0, [r0]
	ldrsht r1, [r11, #168]
	ldrsht r6, [r7, #42]
@ ldrsh.lit T1
	ldrsh r11, [pc, #-4008]
	ldrsh r12, [pc, #-2858]
	ldrsh r8, [pc, #-2527]
@ ldrsb.i T1
	ldrsb r0, [r0]
	ldrsb r11, [r4, #4008]
	ldrsb r12, [lr, #2858]
@ ldrsb.i T2
	ldrsb r7, [r12, #-168]
	ldrsb r11, [r10, #-42]
	ldrsb r7, [r10, #-223]
@ ldrsb.pre T2
	ldrsb r6, [r7, #-24]!
	ldrsb r12, [r11, #168]!
	ldrsb r0, [r1, #42]!
@ ldrsb.post T2
	ldrsb r10, [r6], #-24
	ldrsb r8, [lr], #168
	ldrsb r11, [r7], #42
@ ldrsb.r T1
	ldrsb r0, [r0, r0]
	ldrsb r7, [r7, r7]
	ldrsb r0, [r3, r0]
@ ldrsb.r T2
	ldrsb.w r0, [r0, r0]
	ldrsb.w r11, [r4, r8, lsl #2]
	ldrsb.w r12, [lr, r10, lsl #2]
@ ldrsbt T1
	ldrsbt r0, [r0]
	ldrsbt r1, [r11, #168]
	ldrsbt r6, [r7, #42]
@ ldrsb.lit T1
	ldrsb r11, [pc, #-4008]
	ldrsb r12, [pc, #2858]
	ldrsb r8, [pc, #-2527]
@ str.i T1
	str r0, [r0]
	str r7, [r7, #124]
	str r0, [r3, #64]
@ str.i T2
	str r0, [sp]
	str r7, [sp, #1020]
	str r4, [sp, #96]
@ str.i T3
	str.w r0, [r0]
	str.w r11, [r4, #4008]
	str.w r12, [lr, #2858]
@ str.i T4
	str r7, [r12, #-168]
	str r11, [r10, #-42]
	str r7, [r10, #-223]
@ str.pre T4
	str r6, [r7, #-24]!
	str r12, [r11, #168]!
	str r0, [r1, #42]!
@ str.post T4
	str r10, [r6], #-24
	str r8, [lr], #168
	str r11, [r7], #42
@ str.r T1
	str r0, [r0, r0]
	str r7, [r7, r7]
	str r0, [r3, r0]
@ str.r T2
	str.w r0, [r0, r0]
	str.w r11, [r4, r8, lsl #2]
	str.w r12, [lr, r10, lsl #2]
@ strt T1
	strt r0, [r0]
	strt r1, [r11, #168]
	strt r6, [r7, #42]
@ strh.i T1
	strh r0, [r0]
	strh r7, [r7, #62]
	strh r0, [r3, #32]
@ strh.i T2
	strh.w r0, [r0]
	strh.w r11, [r4, #4008]
	strh.w r12, [lr, #2858]
@ strh.i T3
	strh r7, [r12, #-168]
	strh r11, [r10, #-42]
	strh r7, [r10, #-223]
@ strh.pre T3
	strh r6, [r7, #-24]!
	strh r12, [r11, #168]!
	strh r0, [r1, #42]!
@ strh.post T3
	strh r10, [r6], #-24
	strh r8, [lr], #168
	strh r11, [r7], #42
@ strh.r T1
	strh r0, [r0, r0]
	strh r7, [r7, r7]
	strh r0, [r3, r0]
@ strh.r T2
	strh.w r0, [r0, r0]
	strh.w r11, [r4, r8, lsl #2]
	strh.w r12, [lr, r10, lsl #2]
@ strht T1
	strht r0, [r0]
	strht r1, [r11, #168]
	strht r6, [r7, #42]
@ strb.i T1
	strb r0, [r0]
	strb r7, [r7, #31]
	strb r0, [r3, #16]
@ strb.i T2
	strb.w r0, [r0]
	strb.w r11, [r4, #4008]
	strb.w r12, [lr, #2858]
@ strb.i T3
	strb r7, [r12, #-168]
	strb r11, [r10, #-42]
	strb r7, [r10, #-223]
@ strb.pre T3
	strb r6, [r7, #-24]!
	strb r12, [r11, #168]!
	strb r0, [r1, #42]!
@ strb.post T3
	strb r10, [r6], #-24
	strb r8, [lr], #168
	strb r11, [r7], #42
@ strb.r T1
	strb r0, [r0, r0]
	strb r7, [r7, r7]
	strb r0, [r3, r0]
@ strb.r T2
	strb.w r0, [r0, r0]
	strb.w r11, [r4, r8, lsl #2]
	strb.w r12, [lr, r10, lsl #2]
@ strbt T1
	strbt r0, [r0]
	strbt r1, [r11, #168]
	strbt r6, [r7, #42]
@ adr T1
	add r0, pc, #0
	add r7, pc, #1020
	add r4, pc, #96
@ adr T3
	addw r0, pc, #0
	addw r4, pc, #1816
	addw r11, pc, #1066
@ adr T2
	subw r4, pc, #1816
	subw r11, pc, #3114
	subw r9, pc, #223
@ ldrd.i T1
	ldrd r12, r11, [lr, #168]
	ldrd r8, r9, [sp, #892]
	ldrd r11, r0, [r2, #-340]
@ ldrd.pre T1
	ldrd r12, r11, [lr, #-168]!
	ldrd r8, r9, [sp, #892]!
	ldrd r11, r0, [r2, #-340]!
@ ldrd.post T1
	ldrd r12, r11, [lr], #-168
	ldrd r8, r9, [sp], #892
	ldrd r11, r0, [r2], #-340
@ ldrd.lit T1
	ldrd r12, r11, [pc, #168]
	ldrd r8, r9, [pc, #892]
	ldrd r11, r0, [pc, #-340]
@ strd.i T1
	strd r12, r11, [lr, #-168]
	strd r8, r9, [sp, #892]
	strd r11, r0, [r2, #340]
@ strd.pre T1
	strd r12, r11, [lr, #168]!
	strd r8, r9, [sp, #892]!
	strd r11, r0, [r2, #340]!
@ strd.post T1
	strd r12, r11, [lr], #168
	strd r8, r9, [sp], #892
	strd r11, r0, [r2], #340
@ ldm T1
	ldm r7, {r0-r7}
	ldm r4, {r3, r4}
	ldm r7, {r3, r5, r7}
@ ldm T2
	ldm.w sp, {r0-r4, r6-r8, r11, pc}
	ldm.w r8, {r0, r4, r6, r12, pc}
	ldm.w r4, {r3-r5, r10, r12}
@ ldm.wb T1
	ldm r5!, {r1, r2}
	ldm r1!, {r0, r2-r5, r7}
	ldm r0!, {r1-r5, r7}
@ ldm.wb T2
	ldm.w r8!, {r0, r4, r6, r12, pc}
	ldm.w r11!, {r0, r3, r7, r8}
	ldm.w r12!, {r1, r3, r8-r11, lr}
@ stm T2
	stm r4, {r3-r5, r10, r12}
	stm r11, {r0, r3, r7, r8}
	stm r12, {r1, r3, r8-r11, lr}
@ stm.wb T1
	stm r0!, {r0, r2, r4, r6}
	stm r5!, {r1, r2}
	stm r0!, {r0, r4, r6}
@ stm.wb T2
	stm.w r11!, {r0, r3, r7, r8}
	stm.w r12!, {r1, r3, r8-r11, lr}
	stm.w sp!, {r1, r4, r7-r9, r11, lr}
@ ldmdb T1
	ldmdb sp, {r0-r4, r6-r8, r11, pc}
	ldmdb r8, {r0, r4, r6, r12, pc}
	ldmdb r4, {r3-r5, r10, r12}
@ ldmdb.wb T1
	ldmdb sp!, {r0-r4, r6-r8, r11, pc}
	ldmdb r8!, {r0, r4, r6, r12, pc}
	ldmdb r11!, {r0, r3, r7, r8}
@ stmdb T1
	stmdb r4, {r3-r5, r10, r12}
	stmdb r11, {r0, r3, r7, r8}
	stmdb r12, {r1, r3, r8-r11, lr}
@ stmdb.wb T1
	stmdb r11!, {r0, r3, r7, r8}
	stmdb r12!, {r1, r3, r8-r11, lr}
	stmdb r6!, {r4, r5, r7, r8, r12, lr}
@ push T1
	push {r0-r7, lr}
	push {r3, r4}
	push {r3, r5, r7, lr}
@ push T2
	push.w {r3-r5, r10, r12}
	push.w {r0, r3, r7, r8}
	push.w {r1, r3, r8-r11, lr}
@ push T3
	push.w {r0}
	push.w {r12}
	push.w {r6}
@ pop T1
	pop {r0-r7, pc}
	pop {r3, r4}
	pop {r3, r5, r7, pc}
@ pop T2
	pop.w {r0-r4, r6-r8, r11, pc}
	pop.w {r0, r4, r6, r12, pc}
	pop.w {r3-r5, r10, r12}
@ pop T3
	pop.w {r0}
	pop.w {pc}
	pop.w {r10}
@ ldrex T1
	ldrex r0, [r0]
	ldrex r12, [r7, #96]
	ldrex r6, [r10, #672]
@ strex T1
	strex r11, r12, [lr, #168]
	strex r9, r8, [sp, #892]
	strex r0, r11, [r2, #340]
@ ldrexb T1
	ldrexb r0, [r0]
	ldrexb r6, [r6]
	ldrexb r11, [r8]
@ ldrexh T1
	ldrexh r0, [r0]
	ldrexh lr, [r4]
	ldrexh r10, [r0]
@ strexb T1
	strexb r8, r4, [r10]
	strexb r10, r4, [r3]
	strexb r1, r3, [r10]
@ strexh T1
	strexh r8, r5, [r0]
	strexh r8, r3, [r2]
	strexh r10, r11, [r12]
@ ldab T1
	ldab r0, [r0]
	ldab r7, [r0]
	ldab r8, [r8]
@ ldaexb T1
	ldaexb r0, [r0]
	ldaexb r8, [r10]
	ldaexb r6, [r8]
@ stlb T1
	stlb r0, [r0]
	stlb r7, [r0]
	stlb r8, [r8]
@ stlexb T1
	stlexb r8, lr, [r5]
	stlexb r8, lr, [r9]
	stlexb r10, r7, [lr]
@ ldah T1
	ldah r0, [r0]
	ldah r8, [r0]
	ldah r1, [lr]
@ ldaexh T1
	ldaexh r0, [r0]
	ldaexh r0, [r9]
	ldaexh r5, [r0]
@ stlh T1
	stlh r0, [r0]
	stlh r8, [r0]
	stlh r1, [lr]
@ stlexh T1
	stlexh r8, r6, [r4]
	stlexh r8, lr, [r1]
	stlexh r5, r3, [r11]
@ lda T1
	lda r0, [r0]
	lda r7, [sp]
	lda r7, [r8]
@ ldaex T1
	ldaex r0, [r0]
	ldaex r8, [r7]
	ldaex r4, [r8]
@ stl T1
	stl r0, [r0]
	stl r7, [sp]
	stl r7, [r8]
@ stlex T1
	stlex r8, lr, [r2]
	stlex r10, r4, [r1]
	stlex r5, r3, [r1]
@ pld.i T1
	pld [r0]
	pld [r9, #1048]
	pld [sp, #2858]
@ pld.i T2
	pld [r12, #-24]
	pld [r7, #-168]
	pld [r9, #-42]
@ pld.r T1
	pld [r0, r0]
	pld [r9, r8, lsl #1]
	pld [sp, r10, lsl #2]
@ pld.lit T1
	pld [pc, #4095]
	pld [pc, #-1048]
	pld [pc, #-4008]
@ pli.i T1
	pli [r0]
	pli [r9, #1048]
	pli [sp, #2858]
@ pli.i T2
	pli [r12, #-24]
	pli [r7, #-168]
	pli [r9, #-42]
@ pli.r T1
	pli [r0, r0]
	pli [r9, r8, lsl #1]
	pli [sp, r10, lsl #2]
@ pli.lit T3
	pli [pc, #4095]
	pli [pc, #-1048]
	pli [pc, #-4008]
@ b T1
	beq .+4
	bmi .+52
	blt .+88
@ b T2
	b .+4
	b .+2
	b .-1996
@ b T3
	beq.w .+4
	bmi.w .-702412
	bvc.w .+1036116
@ b T4
	b.w .+12582916
	b.w .+2
	b.w .+7960628
@ bl T1
	bl .+12582916
	bl .+2
	bl .-6670284
@ bx T1
	bx r0
	bx pc
	bx r3
@ blx T1
	blx r0
	blx r3
	blx r5
@ bxns T1
	bxns r0
	bxns r11
	bxns r10
@ blxns T1
	blxns r0
	blxns r11
	blxns r10
@ cbz T1
	cbz r0, .+4
	cbz r7, .+130
	cbz r0, .+10
@ cbnz T1
	cbnz r0, .+4
	cbnz r7, .+130
	cbnz r0, .+10
@ tbb T1
	tbb [r0, r0]
	tbb [r9, r8]
	tbb [pc, r8]
@ tbh T1
	tbh [r0, r0, lsl #1]
	tbh [r8, r8, lsl #1]
	tbh [r7, r8, lsl #1]
@ it T1
	it ne
	nopne
	it ge
	nopge
	itet hs
	nophs
	noplo
	nophs
@ mul T1
	muls r0, r0, r0
	muls r7, r7, r7
	muls r0, r3, r0
@ mul T2
	mul r0, r0, r0
	mul r4, r9, r8
	mul r0, r2, r5
@ mla T1
	mla r0, r0, r0, r0
	mla r11, lr, r10, r12
	mla r0, r2, r5, r11
@ mls T1
	mls r0, r0, r0, r0
	mls r7, r11, r8, r7
	mls r4, r12, r8, r11
@ smull T1
	smull r12, r11, lr, r10
	smull r11, r0, r2, r5
	smull r10, r5, r3, r6
@ umull T1
	umull r12, r11, lr, r10
	umull r11, r0, r2, r5
	umull r10, r5, r3, r6
@ smlal T1
	smlal r12, r11, lr, r10
	smlal r11, r0, r2, r5
	smlal r10, r5, r3, r6
@ umlal T1
	umlal r12, r11, lr, r10
	umlal r11, r0, r2, r5
	umlal r10, r5, r3, r6
@ sdiv T1
	sdiv r0, r0, r0
	sdiv r1, r3, r8
	sdiv r10, r7, r8
@ udiv T1
	udiv r0, r0, r0
	udiv r1, r3, r8
	udiv r10, r7, r8
@ smulbb T1
	smulbb r0, r0, r0
	smulbb r4, r9, r8
	smulbb r0, r2, r5
@ smlabb T1
	smlabb r0, r0, r0, r0
	smlabb r11, lr, r10, r12
	smlabb r0, r2, r5, r11
@ smlalbb T1
	smlalbb r0, r12, r1, r8
	smlalbb r6, r7, r4, r8
	smlalbb r0, r5, r3, r5
@ smulbt T1
	smulbt r0, r0, r0
	smulbt r7, r8, r8
	smulbt r4, r7, r8
@ smlabt T1
	smlabt r0, r0, r0, r0
	smlabt r7, r11, r8, r7
	smlabt r4, r12, r8, r11
@ smlalbt T1
	smlalbt r5, r12, r12, r8
	smlalbt r5, r10, r3, r10
	smlalbt lr, r11, r10, r1
@ smultb T1
	smultb r0, r0, r0
	smultb r10, r6, r8
	smultb r5, r0, r10
@ smlatb T1
	smlatb r0, r0, r0, r0
	smlatb r9, r4, r8, r10
	smlatb r5, r1, r10, r9
@ smlaltb T1
	smlaltb r1, r2, lr, r8
	smlaltb r5, r1, r4, r8
	smlaltb lr, r12, r1, r6
@ smultt T1
	smultt r0, r0, r0
	smultt lr, r7, r8
	smultt r10, r9, r10
@ smlatt T1
	smlatt r0, r0, r0, r0
	smlatt lr, r12, r8, r9
	smlatt r7, r1, r6, r8
@ smlaltt T1
	smlaltt r9, r5, r12, r8
	smlaltt r4, r6, r12, r8
	smlaltt r2, r4, r6, r10
@ smuad T1
	smuad r0, r0, r0
	smuad r4, r9, r8
	smuad r0, r2, r5
@ smlad T1
	smlad r0, r0, r0, r0
	smlad r11, lr, r10, r12
	smlad r0, r2, r5, r11
@ smulwb T1
	smulwb r0, r0, r0
	smulwb r4, r9, r8
	smulwb r0, r2, r5
@ smlawb T1
	smlawb r0, r0, r0, r0
	smlawb r11, lr, r10, r12
	smlawb r0, r2, r5, r11
@ smusd T1
	smusd r0, r0, r0
	smusd r4, r9, r8
	smusd r0, r2, r5
@ smlsd T1
	smlsd r0, r0, r0, r0
	smlsd r11, lr, r10, r12
	smlsd r0, r2, r5, r11
@ smmul T1
	smmul r0, r0, r0
	smmul r4, r9, r8
	smmul r0, r2, r5
@ smmla T1
	smmla r0, r0, r0, r0
	smmla r11, lr, r10, r12
	smmla r0, r2, r5, r11
@ smmls T1
	smmls r0, r0, r0, r0
	smmls r11, lr, r10, r12
	smmls r0, r2, r5, r11
@ smlald T1
	smlald r1, r8, r11, r8
	smlald r3, r11, r4, r8
	smlald r2, lr, r11, r6
@ smlsld T1
	smlsld r1, r8, r11, r8
	smlsld r3, r11, r4, r8
	smlsld r2, lr, r11, r6
@ smuadx T1
	smuadx r0, r0, r0
	smuadx r7, r8, r8
	smuadx r4, r7, r8
@ smladx T1
	smladx r0, r0, r0, r0
	smladx r7, r11, r8, r7
	smladx r4, r12, r8, r11
@ smulwt T1
	smulwt r0, r0, r0
	smulwt r7, r8, r8
	smulwt r4, r7, r8
@ smlawt T1
	smlawt r0, r0, r0, r0
	smlawt r7, r11, r8, r7
	smlawt r4, r12, r8, r11
@ smusdx T1
	smusdx r0, r0, r0
	smusdx r7, r8, r8
	smusdx r4, r7, r8
@ smlsdx T1
	smlsdx r0, r0, r0, r0
	smlsdx r7, r11, r8, r7
	smlsdx r4, r12, r8, r11
@ smmulr T1
	smmulr r0, r0, r0
	smmulr r7, r8, r8
	smmulr r4, r7, r8
@ smmlar T1
	smmlar r0, r0, r0, r0
	smmlar r7, r11, r8, r7
	smmlar r4, r12, r8, r11
@ smmlsr T1
	smmlsr r0, r0, r0, r0
	smmlsr r7, r11, r8, r7
	smmlsr r4, r12, r8, r11
@ smlaldx T1
	smlaldx r9, r11, r9, r8
	smlaldx r3, r0, r12, r8
	smlaldx r3, r10, r1, r5
@ smlsldx T1
	smlsldx r9, r11, r9, r8
	smlsldx r3, r0, r12, r8
	smlsldx r3, r10, r1, r5
@ usad8 T1
	usad8 r0, r0, r0
	usad8 r4, r9, r8
	usad8 r0, r2, r5
@ usada8 T1
	usada8 r0, r0, r0, r0
	usada8 r11, lr, r10, r12
	usada8 r0, r2, r5, r11
@ umaal T1
	umaal r0, r6, r4, r8
	umaal r2, r10, r7, r10
	umaal r8, r10, r1, r12
@ sadd8 T1
	sadd8 r0, r0, r0
	sadd8 r4, r9, r8
	sadd8 r0, r2, r5
@ sadd16 T1
	sadd16 r0, r0, r0
	sadd16 r4, r9, r8
	sadd16 r0, r2, r5
@ sasx T1
	sasx r0, r0, r0
	sasx r4, r9, r8
	sasx r0, r2, r5
@ ssub8 T1
	ssub8 r0, r0, r0
	ssub8 r4, r9, r8
	ssub8 r0, r2, r5
@ ssub16 T1
	ssub16 r0, r0, r0
	ssub16 r4, r9, r8
	ssub16 r0, r2, r5
@ ssax T1
	ssax r0, r0, r0
	ssax r4, r9, r8
	ssax r0, r2, r5
@ qadd8 T1
	qadd8 r0, r0, r0
	qadd8 r7, r8, r8
	qadd8 r4, r7, r8
@ qadd16 T1
	qadd16 r0, r0, r0
	qadd16 r7, r8, r8
	qadd16 r4, r7, r8
@ qasx T1
	qasx r0, r0, r0
	qasx r7, r8, r8
	qasx r4, r7, r8
@ qsub8 T1
	qsub8 r0, r0, r0
	qsub8 r7, r8, r8
	qsub8 r4, r7, r8
@ qsub16 T1
	qsub16 r0, r0, r0
	qsub16 r7, r8, r8
	qsub16 r4, r7, r8
@ qsax T1
	qsax r0, r0, r0
	qsax r7, r8, r8
	qsax r4, r7, r8
@ shadd8 T1
	shadd8 r0, r0, r0
	shadd8 r10, r6, r8
	shadd8 r5, r0, r10
@ shadd16 T1
	shadd16 r0, r0, r0
	shadd16 r10, r6, r8
	shadd16 r5, r0, r10
@ shasx T1
	shasx r0, r0, r0
	shasx r10, r6, r8
	shasx r5, r0, r10
@ shsub8 T1
	shsub8 r0, r0, r0
	shsub8 r10, r6, r8
	shsub8 r5, r0, r10
@ shsub16 T1
	shsub16 r0, r0, r0
	shsub16 r10, r6, r8
	shsub16 r5, r0, r10
@ shsax T1
	shsax r0, r0, r0
	shsax r10, r6, r8
	shsax r5, r0, r10
@ uadd8 T1
	uadd8 r0, r0, r0
	uadd8 r0, r4, r8
	uadd8 r0, r3, r10
@ uadd16 T1
	uadd16 r0, r0, r0
	uadd16 r0, r4, r8
	uadd16 r0, r3, r10
@ uasx T1
	uasx r0, r0, r0
	uasx r0, r4, r8
	uasx r0, r3, r10
@ usub8 T1
	usub8 r0, r0, r0
	usub8 r0, r4, r8
	usub8 r0, r3, r10
@ usub16 T1
	usub16 r0, r0, r0
	usub16 r0, r4, r8
	usub16 r0, r3, r10
@ usax T1
	usax r0, r0, r0
	usax r0, r4, r8
	usax r0, r3, r10
@ uqadd8 T1
	uqadd8 r0, r0, r0
	uqadd8 r3, r2, r8
	uqadd8 r8, r7, r8
@ uqadd16 T1
	uqadd16 r0, r0, r0
	uqadd16 r3, r2, r8
	uqadd16 r8, r7, r8
@ uqasx T1
	uqasx r0, r0, r0
	uqasx r3, r2, r8
	uqasx r8, r7, r8
@ uqsub8 T1
	uqsub8 r0, r0, r0
	uqsub8 r3, r2, r8
	uqsub8 r8, r7, r8
@ uqsub16 T1
	uqsub16 r0, r0, r0
	uqsub16 r3, r2, r8
	uqsub16 r8, r7, r8
@ uqsax T1
	uqsax r0, r0, r0
	uqsax r3, r2, r8
	uqsax r8, r7, r8
@ uhadd8 T1
	uhadd8 r0, r0, r0
	uhadd8 r6, r1, r8
	uhadd8 r10, r5, r10
@ uhadd16 T1
	uhadd16 r0, r0, r0
	uhadd16 r6, r1, r8
	uhadd16 r10, r5, r10
@ uhasx T1
	uhasx r0, r0, r0
	uhasx r6, r1, r8
	uhasx r10, r5, r10
@ uhsub8 T1
	uhsub8 r0, r0, r0
	uhsub8 r6, r1, r8
	uhsub8 r10, r5, r10
@ uhsub16 T1
	uhsub16 r0, r0, r0
	uhsub16 r6, r1, r8
	uhsub16 r10, r5, r10
@ uhsax T1
	uhsax r0, r0, r0
	uhsax r6, r1, r8
	uhsax r10, r5, r10
@ qadd T1
	qadd r0, r0, r0
	qadd r12, r8, lr
	qadd r5, r10, r8
@ qdadd T1
	qdadd r0, r0, r0
	qdadd r12, r8, r7
	qdadd r10, r10, r2
@ qsub T1
	qsub r0, r0, r0
	qsub r2, r8, r11
	qsub r10, r5, lr
@ qdsub T1
	qdsub r0, r0, r0
	qdsub r5, r8, r9
	qdsub r6, r8, r7
@ sel T1
	sel r0, r0, r0
	sel r12, lr, r8
	sel r5, r8, r10
@ nop T1
	nop
@ nop T2
	nop.w
@ yield T1
	yield
@ yield T2
	yield.w
@ wfe T1
	wfe
@ wfe T2
	wfe.w
@ wfi T1
	wfi
@ wfi T2
	wfi.w
@ sev T1
	sev
@ sev T2
	sev.w
@ csdb T1
	csdb
@ dbg T1
	dbg #0
	dbg #15
	dbg #8
@ clrex T1
	clrex
@ dsb T1
	dsb sy
	dsb #8
	dsb ishst
@ dmb T1
	dmb #0
	dmb sy
	dmb #8
@ isb T1
	isb #0
	isb sy
	isb #8
@ ssbb T1
	ssbb
@ pssbb T1
	pssbb
@ svc T1
	svc #0
	svc #255
	svc #24
@ bkpt T1
	bkpt #0
	bkpt #255
	bkpt #24
@ udf T1
	udf #0
	udf #255
	udf #24
@ udf T2
	udf.w #0
	udf.w #0xffff
	udf.w #0xa418
@ cpsie T1
	cpsie i
@ cpsie T1
	cpsie if
	cpsie f
@ cpsid T1
	cpsid i
@ cpsid T1
	cpsid if
	cpsid f
@ mrs T1
	mrs r0, apsr
	mrs r5, epsr
	mrs r10, xpsr
@ mrs T1
	mrs r1, psp_ns
	mrs lr, psplim
	mrs r5, msp_ns
@ mrs T1
	mrs r0, faultmask
	mrs r1, basepri
	mrs r0, basepri_max
@ mrs T1
	mrs r1, basepri_ns
	mrs r2, basepri_ns
	mrs r8, faultmask_ns
@ msr T1
	msr xpsr_nzcvq, r1
	msr control, r0
	msr epsr, r2
@ msr T1
	msr apsr_g, r4
	msr xpsr_g, r10
	msr eapsr_g, r0
@ msr T1
	msr msp_ns, r3
	msr control_ns, r3
	msr control_ns, r0
@ msr T1
	msr faultmask, r3
	msr basepri_max, r1
	msr basepri, r4
@ msr T1
	msr faultmask_ns, r12
	msr faultmask_ns, r1
	msr faultmask_ns, r0
@ sg T1
	sg
@ tt T1
	tt r0, r0
	tt r4, r9
	tt r11, sp
@ ttt T1
	ttt r0, r0
	ttt r0, r4
	ttt r0, r3
@ tta T1
	tta r0, r0
	tta r12, lr
	tta r5, r8
@ ttat T1
	ttat r0, r0
	ttat r8, r8
	ttat r10, lr
@ vmla.f32 T1
	vmla.f32 s0, s0, s0
	vmla.f32 s31, s31, s31
	vmla.f32 s26, s28, s16
@ vmls.f32 T1
	vmls.f32 s0, s0, s0
	vmls.f32 s31, s31, s31
	vmls.f32 s28, s16, s16
@ vnmls.f32 T1
	vnmls.f32 s0, s0, s0
	vnmls.f32 s31, s31, s31
	vnmls.f32 s26, s28, s16
@ vnmla.f32 T1
	vnmla.f32 s0, s0, s0
	vnmla.f32 s31, s31, s31
	vnmla.f32 s28, s16, s16
@ vmul.f32 T1
	vmul.f32 s0, s0, s0
	vmul.f32 s31, s31, s31
	vmul.f32 s26, s28, s16
@ vnmul.f32 T2
	vnmul.f32 s0, s0, s0
	vnmul.f32 s31, s31, s31
	vnmul.f32 s28, s16, s16
@ vadd.f32 T1
	vadd.f32 s0, s0, s0
	vadd.f32 s31, s31, s31
	vadd.f32 s26, s28, s16
@ vsub.f32 T1
	vsub.f32 s0, s0, s0
	vsub.f32 s31, s31, s31
	vsub.f32 s28, s16, s16
@ vdiv.f32 T1
	vdiv.f32 s0, s0, s0
	vdiv.f32 s31, s31, s31
	vdiv.f32 s26, s28, s16
@ vfnms.f32 T1
	vfnms.f32 s0, s0, s0
	vfnms.f32 s31, s31, s31
	vfnms.f32 s26, s28, s16
@ vfnma.f32 T1
	vfnma.f32 s0, s0, s0
	vfnma.f32 s31, s31, s31
	vfnma.f32 s28, s16, s16
@ vfma.f32 T1
	vfma.f32 s0, s0, s0
	vfma.f32 s31, s31, s31
	vfma.f32 s26, s28, s16
@ vfms.f32 T1
	vfms.f32 s0, s0, s0
	vfms.f32 s31, s31, s31
	vfms.f32 s28, s16, s16
@ vmla.f64 T1
	vmla.f64 d0, d0, d0
	vmla.f64 d15, d9, d5
	vmla.f64 d8, d15, d1
@ vmls.f64 T1
	vmls.f64 d0, d0, d0
	vmls.f64 d10, d11, d15
	vmls.f64 d10, d4, d6
@ vnmls.f64 T1
	vnmls.f64 d0, d0, d0
	vnmls.f64 d2, d2, d6
	vnmls.f64 d13, d7, d1
@ vnmla.f64 T1
	vnmla.f64 d0, d0, d0
	vnmla.f64 d4, d15, d4
	vnmla.f64 d12, d5, d15
@ vmul.f64 T1
	vmul.f64 d0, d0, d0
	vmul.f64 d2, d7, d10
	vmul.f64 d5, d12, d9
@ vnmul.f64 T2
	vnmul.f64 d0, d0, d0
	vnmul.f64 d10, d4, d6
	vnmul.f64 d8, d13, d9
@ vadd.f64 T1
	vadd.f64 d0, d0, d0
	vadd.f64 d15, d9, d5
	vadd.f64 d2, d2, d6
@ vsub.f64 T1
	vsub.f64 d0, d0, d0
	vsub.f64 d10, d11, d15
	vsub.f64 d15, d13, d15
@ vdiv.f64 T1
	vdiv.f64 d0, d0, d0
	vdiv.f64 d15, d9, d5
	vdiv.f64 d8, d15, d1
@ vfnms.f64 T1
	vfnms.f64 d0, d0, d0
	vfnms.f64 d2, d2, d6
	vfnms.f64 d13, d7, d1
@ vfnma.f64 T1
	vfnma.f64 d0, d0, d0
	vfnma.f64 d4, d15, d4
	vfnma.f64 d12, d5, d15
@ vfma.f64 T1
	vfma.f64 d0, d0, d0
	vfma.f64 d2, d7, d10
	vfma.f64 d5, d12, d9
@ vfms.f64 T1
	vfms.f64 d0, d0, d0
	vfms.f64 d10, d4, d6
	vfms.f64 d8, d13, d9
@ vmov.f32 T1
	vmov.f32 s0, s0
	vmov.f32 s31, s31
	vmov.f32 s28, s16
@ vabs.f32 T1
	vabs.f32 s0, s0
	vabs.f32 s31, s31
	vabs.f32 s31, s16
@ vneg.f32 T1
	vneg.f32 s0, s0
	vneg.f32 s31, s31
	vneg.f32 s28, s16
@ vsqrt.f32 T1
	vsqrt.f32 s0, s0
	vsqrt.f32 s31, s31
	vsqrt.f32 s30, s16
@ vrintr.f32 T1
	vrintr.f32 s0, s0
	vrintr.f32 s31, s31
	vrintr.f32 s28, s16
@ vrintz.f32 T1
	vrintz.f32 s0, s0
	vrintz.f32 s31, s31
	vrintz.f32 s30, s16
@ vrintx.f32 T1
	vrintx.f32 s0, s0
	vrintx.f32 s31, s31
	vrintx.f32 s29, s16
@ vcmp.f32 T1
	vcmp.f32 s0, s0
	vcmp.f32 s31, s31
	vcmp.f32 s29, s16
@ vcmp.f32.zero T2
	vcmp.f32 s0, #0
	vcmp.f32 s31, #0
	vcmp.f32 s29, #0
@ vcmpe.f32 T1
	vcmpe.f32 s0, s0
	vcmpe.f32 s31, s31
	vcmpe.f32 s30, s16
@ vcmpe.f32.zero T2
	vcmpe.f32 s0, #0
	vcmpe.f32 s31, #0
	vcmpe.f32 s11, #0
@ vmov.f32.i T1
	vmov.f32 s0, #2.0
	vmov.f32 s31, #-1.9375
	vmov.f32 s26, #-0.75
@ vmov.f64 T1
	vmov.f64 d0, d0
	vmov.f64 d10, d15
	vmov.f64 d15, d15
@ vabs.f64 T1
	vabs.f64 d0, d0
	vabs.f64 d8, d15
	vabs.f64 d7, d5
@ vneg.f64 T1
	vneg.f64 d0, d0
	vneg.f64 d1, d8
	vneg.f64 d2, d5
@ vsqrt.f64 T1
	vsqrt.f64 d0, d0
	vsqrt.f64 d2, d8
	vsqrt.f64 d7, d5
@ vrintr.f64 T1
	vrintr.f64 d0, d0
	vrintr.f64 d1, d8
	vrintr.f64 d10, d15
@ vrintz.f64 T1
	vrintz.f64 d0, d0
	vrintz.f64 d2, d8
	vrintz.f64 d8, d15
@ vrintx.f64 T1
	vrintx.f64 d0, d0
	vrintx.f64 d2, d5
	vrintx.f64 d10, d6
@ vcmp.f64 T1
	vcmp.f64 d0, d0
	vcmp.f64 d1, d8
	vcmp.f64 d10, d15
@ vcmp.f64.zero T2
	vcmp.f64 d0, #0
	vcmp.f64 d15, #0
	vcmp.f64 d2, #0
@ vcmpe.f64 T1
	vcmpe.f64 d0, d0
	vcmpe.f64 d2, d8
	vcmpe.f64 d8, d15
@ vcmpe.f64.zero T2
	vcmpe.f64 d0, #0
	vcmpe.f64 d15, #0
	vcmpe.f64 d12, #0
@ vmov.f64.i T1
	vmov.f64 d0, #2.0
	vmov.f64 d6, #0.203125
	vmov.f64 d15, #-5.25
@ vseleq.f32 T1
	vseleq.f32 s0, s0, s0
	vseleq.f32 s31, s31, s31
	vseleq.f32 s26, s28, s16
@ vselvs.f32 T1
	vselvs.f32 s0, s0, s0
	vselvs.f32 s31, s31, s31
	vselvs.f32 s26, s28, s16
@ vselge.f32 T1
	vselge.f32 s0, s0, s0
	vselge.f32 s31, s31, s31
	vselge.f32 s26, s28, s16
@ vselgt.f32 T1
	vselgt.f32 s0, s0, s0
	vselgt.f32 s31, s31, s31
	vselgt.f32 s26, s28, s16
@ vmaxnm.f32 T1
	vmaxnm.f32 s0, s0, s0
	vmaxnm.f32 s31, s31, s31
	vmaxnm.f32 s26, s28, s16
@ vminnm.f32 T1
	vminnm.f32 s0, s0, s0
	vminnm.f32 s31, s31, s31
	vminnm.f32 s28, s16, s16
@ vrinta.f32 T1
	vrinta.f32 s0, s0
	vrinta.f32 s31, s31
	vrinta.f32 s28, s16
@ vcvta.u32.f32 T1
	vcvta.u32.f32 s0, s0
	vcvta.u32.f32 s31, s31
	vcvta.u32.f32 s29, s16
@ vcvta.s32.f32 T1
	vcvta.s32.f32 s0, s0
	vcvta.s32.f32 s31, s31
	vcvta.s32.f32 s30, s16
@ vrintn.f32 T1
	vrintn.f32 s0, s0
	vrintn.f32 s31, s31
	vrintn.f32 s28, s16
@ vcvtn.u32.f32 T1
	vcvtn.u32.f32 s0, s0
	vcvtn.u32.f32 s31, s31
	vcvtn.u32.f32 s29, s16
@ vcvtn.s32.f32 T1
	vcvtn.s32.f32 s0, s0
	vcvtn.s32.f32 s31, s31
	vcvtn.s32.f32 s31, s16
@ vrintp.f32 T1
	vrintp.f32 s0, s0
	vrintp.f32 s31, s31
	vrintp.f32 s29, s16
@ vcvtp.u32.f32 T1
	vcvtp.u32.f32 s0, s0
	vcvtp.u32.f32 s31, s31
	vcvtp.u32.f32 s28, s16
@ vcvtp.s32.f32 T1
	vcvtp.s32.f32 s0, s0
	vcvtp.s32.f32 s31, s31
	vcvtp.s32.f32 s30, s16
@ vrintm.f32 T1
	vrintm.f32 s0, s0
	vrintm.f32 s31, s31
	vrintm.f32 s28, s16
@ vcvtm.u32.f32 T1
	vcvtm.u32.f32 s0, s0
	vcvtm.u32.f32 s31, s31
	vcvtm.u32.f32 s29, s16
@ vcvtm.s32.f32 T1
	vcvtm.s32.f32 s0, s0
	vcvtm.s32.f32 s31, s31
	vcvtm.s32.f32 s31, s16
@ vseleq.f64 T1
	vseleq.f64 d0, d0, d0
	vseleq.f64 d15, d9, d5
	vseleq.f64 d8, d15, d1
@ vselvs.f64 T1
	vselvs.f64 d0, d0, d0
	vselvs.f64 d2, d2, d6
	vselvs.f64 d13, d7, d1
@ vselge.f64 T1
	vselge.f64 d0, d0, d0
	vselge.f64 d2, d7, d10
	vselge.f64 d5, d12, d9
@ vselgt.f64 T1
	vselgt.f64 d0, d0, d0
	vselgt.f64 d15, d9, d5
	vselgt.f64 d2, d2, d6
@ vmaxnm.f64 T1
	vmaxnm.f64 d0, d0, d0
	vmaxnm.f64 d15, d9, d5
	vmaxnm.f64 d8, d15, d1
@ vminnm.f64 T1
	vminnm.f64 d0, d0, d0
	vminnm.f64 d10, d11, d15
	vminnm.f64 d10, d4, d6
@ vrinta.f64 T1
	vrinta.f64 d0, d0
	vrinta.f64 d10, d15
	vrinta.f64 d2, d5
@ vcvta.u32.f64 T1
	vcvta.u32.f64 s0, d0
	vcvta.u32.f64 s2, d8
	vcvta.u32.f64 s20, d15
@ vcvta.s32.f64 T1
	vcvta.s32.f64 s0, d0
	vcvta.s32.f64 s4, d8
	vcvta.s32.f64 s16, d15
@ vrintn.f64 T1
	vrintn.f64 d0, d0
	vrintn.f64 d1, d8
	vrintn.f64 d10, d1
@ vcvtn.u32.f64 T1
	vcvtn.u32.f64 s0, d0
	vcvtn.u32.f64 s3, d8
	vcvtn.u32.f64 s21, d15
@ vcvtn.s32.f64 T1
	vcvtn.s32.f64 s0, d0
	vcvtn.s32.f64 s5, d8
	vcvtn.s32.f64 s17, d15
@ vrintp.f64 T1
	vrintp.f64 d0, d0
	vrintp.f64 d10, d15
	vrintp.f64 d2, d5
@ vcvtp.u32.f64 T1
	vcvtp.u32.f64 s0, d0
	vcvtp.u32.f64 s2, d8
	vcvtp.u32.f64 s20, d15
@ vcvtp.s32.f64 T1
	vcvtp.s32.f64 s0, d0
	vcvtp.s32.f64 s4, d8
	vcvtp.s32.f64 s16, d15
@ vrintm.f64 T1
	vrintm.f64 d0, d0
	vrintm.f64 d1, d8
	vrintm.f64 d2, d5
@ vcvtm.u32.f64 T1
	vcvtm.u32.f64 s0, d0
	vcvtm.u32.f64 s3, d8
	vcvtm.u32.f64 s21, d15
@ vcvtm.s32.f64 T1
	vcvtm.s32.f64 s0, d0
	vcvtm.s32.f64 s4, d8
	vcvtm.s32.f64 s17, d15
@ vcvt.f32.u32 T1
	vcvt.f32.u32 s0, s0
	vcvt.f32.u32 s31, s31
	vcvt.f32.u32 s28, s16
@ vcvt.f32.s32 T1
	vcvt.f32.s32 s0, s0
	vcvt.f32.s32 s31, s31
	vcvt.f32.s32 s31, s16
@ vcvt.u32.f32 T1
	vcvt.u32.f32 s0, s0
	vcvt.u32.f32 s31, s31
	vcvt.u32.f32 s30, s16
@ vcvt.s32.f32 T1
	vcvt.s32.f32 s0, s0
	vcvt.s32.f32 s31, s31
	vcvt.s32.f32 s31, s16
@ vcvtr.u32.f32 T1
	vcvtr.u32.f32 s0, s0
	vcvtr.u32.f32 s31, s31
	vcvtr.u32.f32 s29, s16
@ vcvtr.s32.f32 T1
	vcvtr.s32.f32 s0, s0
	vcvtr.s32.f32 s31, s31
	vcvtr.s32.f32 s29, s16
@ vcvtb.f32.f16 T1
	vcvtb.f32.f16 s0, s0
	vcvtb.f32.f16 s31, s31
	vcvtb.f32.f16 s29, s16
@ vcvtt.f32.f16 T1
	vcvtt.f32.f16 s0, s0
	vcvtt.f32.f16 s31, s31
	vcvtt.f32.f16 s31, s16
@ vcvtb.f16.f32 T1
	vcvtb.f16.f32 s0, s0
	vcvtb.f16.f32 s31, s31
	vcvtb.f16.f32 s28, s16
@ vcvtt.f16.f32 T1
	vcvtt.f16.f32 s0, s0
	vcvtt.f16.f32 s31, s31
	vcvtt.f16.f32 s30, s16
@ vcvt.f64.f32 T1
	vcvt.f64.f32 d0, s0
	vcvt.f64.f32 d5, s17
	vcvt.f64.f32 d13, s21
@ vcvt.f64.u32 T1
	vcvt.f64.u32 d0, s0
	vcvt.f64.u32 d0, s17
	vcvt.f64.u32 d15, s21
@ vcvt.f64.s32 T1
	vcvt.f64.s32 d0, s0
	vcvt.f64.s32 d8, s30
	vcvt.f64.s32 d3, s27
@ vcvt.u32.f64 T1
	vcvt.u32.f64 s0, d0
	vcvt.u32.f64 s4, d8
	vcvt.u32.f64 s16, d15
@ vcvt.s32.f64 T1
	vcvt.s32.f64 s0, d0
	vcvt.s32.f64 s5, d8
	vcvt.s32.f64 s17, d15
@ vcvtr.u32.f64 T1
	vcvtr.u32.f64 s0, d0
	vcvtr.u32.f64 s2, d8
	vcvtr.u32.f64 s20, d15
@ vcvtr.s32.f64 T1
	vcvtr.s32.f64 s0, d0
	vcvtr.s32.f64 s3, d8
	vcvtr.s32.f64 s21, d15
@ vcvtb.f64.f16 T1
	vcvtb.f64.f16 d0, s0
	vcvtb.f64.f16 d15, s21
	vcvtb.f64.f16 d10, s30
@ vcvtt.f64.f16 T1
	vcvtt.f64.f16 d0, s0
	vcvtt.f64.f16 d10, s17
	vcvtt.f64.f16 d8, s30
@ vcvtb.f16.f64 T1
	vcvtb.f16.f64 s0, d0
	vcvtb.f16.f64 s2, d8
	vcvtb.f16.f64 s21, d15
@ vcvtt.f16.f64 T1
	vcvtt.f16.f64 s0, d0
	vcvtt.f16.f64 s5, d8
	vcvtt.f16.f64 s17, d15
@ vcvt.f32.f64 T1
	vcvt.f32.f64 s0, d0
	vcvt.f32.f64 s4, d8
	vcvt.f32.f64 s17, d15
@ vcvt.f32.s16.fixed T1
	vcvt.f32.s16 s0, s0, #16
	vcvt.f32.s16 s29, s29, #0
	vcvt.f32.s16 s14, s14, #6
@ vcvt.s16.f32.fixed T1
	vcvt.s16.f32 s0, s0, #16
	vcvt.s16.f32 s28, s28, #0
	vcvt.s16.f32 s15, s15, #6
@ vcvt.f32.u16.fixed T1
	vcvt.f32.u16 s0, s0, #16
	vcvt.f32.u16 s28, s28, #0
	vcvt.f32.u16 s15, s15, #6
@ vcvt.u16.f32.fixed T1
	vcvt.u16.f32 s0, s0, #16
	vcvt.u16.f32 s29, s29, #0
	vcvt.u16.f32 s15, s15, #6
@ vcvt.f32.s32.fixed T1
	vcvt.f32.s32 s0, s0, #32
	vcvt.f32.s32 s31, s31, #1
	vcvt.f32.s32 s31, s31, #16
@ vcvt.s32.f32.fixed T1
	vcvt.s32.f32 s0, s0, #32
	vcvt.s32.f32 s31, s31, #1
	vcvt.s32.f32 s30, s30, #16
@ vcvt.f32.u32.fixed T1
	vcvt.f32.u32 s0, s0, #32
	vcvt.f32.u32 s31, s31, #1
	vcvt.f32.u32 s30, s30, #16
@ vcvt.u32.f32.fixed T1
	vcvt.u32.f32 s0, s0, #32
	vcvt.u32.f32 s31, s31, #1
	vcvt.u32.f32 s31, s31, #16
@ vcvt.f64.s16.fixed T1
	vcvt.f64.s16 d0, d0, #16
	vcvt.f64.s16 d2, d2, #6
	vcvt.f64.s16 d10, d10, #14
@ vcvt.s16.f64.fixed T1
	vcvt.s16.f64 d0, d0, #16
	vcvt.s16.f64 d1, d1, #0
	vcvt.s16.f64 d2, d2, #6
@ vcvt.f64.u16.fixed T1
	vcvt.f64.u16 d0, d0, #16
	vcvt.f64.u16 d1, d1, #0
	vcvt.f64.u16 d2, d2, #6
@ vcvt.u16.f64.fixed T1
	vcvt.u16.f64 d0, d0, #16
	vcvt.u16.f64 d10, d10, #4
	vcvt.u16.f64 d1, d1, #13
@ vcvt.f64.s32.fixed T1
	vcvt.f64.s32 d0, d0, #32
	vcvt.f64.s32 d10, d10, #15
	vcvt.f64.s32 d2, d2, #11
@ vcvt.s32.f64.fixed T1
	vcvt.s32.f64 d0, d0, #32
	vcvt.s32.f64 d2, d2, #16
	vcvt.s32.f64 d8, d8, #2
@ vcvt.f64.u32.fixed T1
	vcvt.f64.u32 d0, d0, #32
	vcvt.f64.u32 d11, d11, #20
	vcvt.f64.u32 d0, d0, #29
@ vcvt.u32.f64.fixed T1
	vcvt.u32.f64 d0, d0, #32
	vcvt.u32.f64 d2, d2, #16
	vcvt.u32.f64 d10, d10, #15
@ vldr.f32 T2
	vldr s26, [lr, #-96]
	vldr s27, [sp, #-672]
	vldr s2, [lr, #168]
@ vldr.f32.lit T2
	vldr s31, [pc, #1020]
	vldr s27, [pc, #96]
	vldr s27, [pc, #672]
@ vstr.f32 T2
	vstr s26, [lr, #-96]
	vstr s27, [sp, #-672]
	vstr s3, [lr, #-168]
@ vldr.f64 T1
	vldr d6, [r4, #-168]
	vldr d11, [r6, #-892]
	vldr d2, [r2, #24]
@ vldr.f64.lit T1
	vldr d6, [pc, #-168]
	vldr d15, [pc, #340]
	vldr d2, [pc, #-928]
@ vstr.f64 T1
	vstr d15, [r9, #-340]
	vstr d9, [r7, #964]
	vstr d9, [r9, #828]
@ vldm T1
	vldm r2, {d2-d4}
	vldm r12, {d4-d10}
	vldm sp, {d3-d5}
@ vldm T2
	vldm r8, {s3-s8}
	vldm r9, {s2-s11}
	vldm sp, {s9-s12}
@ vldm.wb T1
	vldm r2!, {d2-d4}
	vldm r12!, {d4-d10}
	vldm r8!, {d8}
@ vldm.wb T2
	vldm r8!, {s3-s8}
	vldm r9!, {s2-s11}
	vldm r7!, {s0-s2}
@ vldmdb.wb T1
	vldmdb r2!, {d2-d4}
	vldmdb r12!, {d4-d10}
	vldmdb sp!, {d3-d5}
@ vldmdb.wb T2
	vldmdb r8!, {s3-s8}
	vldmdb r9!, {s2-s11}
	vldmdb sp!, {s9-s12}
@ vstm T1
	vstm r7, {d2-d6}
	vstm r7, {d0-d12}
	vstm r11, {d8-d10}
@ vstm T2
	vstm r8, {s2-s7}
	vstm r9, {s3-s12}
	vstm sp, {s9-s12}
@ vstm.wb T1
	vstm r7!, {d2-d6}
	vstm r7!, {d0-d12}
	vstm r11!, {d8-d10}
@ vstm.wb T2
	vstm r8!, {s2-s7}
	vstm r9!, {s3-s12}
	vstm sp!, {s9-s12}
@ vstmdb.wb T1
	vstmdb r7!, {d2-d6}
	vstmdb r7!, {d0-d12}
	vstmdb r11!, {d8-d10}
@ vstmdb.wb T2
	vstmdb r8!, {s2-s7}
	vstmdb r9!, {s3-s12}
	vstmdb r7!, {s1-s3}
@ vpop T1
	vpop {d2-d4}
	vpop {d4-d5}
	vpop {d0-d12}
@ vpop T2
	vpop {s3-s8}
	vpop {s2-s11}
	vpop {s9-s12}
@ vpush T1
	vpush {d2-d6}
	vpush {d4-d5}
	vpush {d3-d5}
@ vpush T2
	vpush {s2-s7}
	vpush {s3-s12}
	vpush {s9-s12}
@ vlldm T1
	vlldm r0
	vlldm lr
	vlldm sp
@ vlstm T1
	vlstm r0
	vlstm lr
	vlstm sp
@ vmov.from-core T1
	vmov s0, r0
	vmov s26, r5
	vmov s14, r7
@ vmov.to-core T1
	vmov r0, s0
	vmov r5, s26
	vmov r7, s14
@ vmov.from-core.f64 T1
	vmov d0, r0, r0
	vmov d8, r8, r5
	vmov d6, r12, r6
@ vmov.to-core.f64 T1
	vmov r8, r5, d8
	vmov r12, r6, d6
	vmov r11, r4, d1
@ vmov.from-core.pair T1
	vmov s0, s1, r0, r0
	vmov s21, s22, r7, r7
	vmov s12, s13, r11, r12
@ vmov.to-core.pair T1
	vmov r11, r12, s12, s13
	vmov lr, r0, s3, s4
	vmov r3, r11, s17, s18
@ vmov.from-core.lane T1
	vmov.32 d0[0], r0
	vmov.32 d5[0], r8
	vmov.32 d13[1], r12
@ vmov.to-core.lane T1
	vmov.32 r0, d0[0]
	vmov.32 r8, d5[0]
	vmov.32 r12, d13[1]
@ vmrs T1
	vmrs r0, fpscr
	vmrs r5, fpscr
	vmrs r7, fpscr
@ vmrs.flags T1
	vmrs APSR_nzcv, fpscr
@ vmsr T1
	vmsr fpscr, r0
	vmsr fpscr, r5
	vmsr fpscr, r7
@ cdp T1
	cdp p0, #0, c0, c0, c0, #0
	cdp p15, #15, c15, c15, c15, #7
	cdp p4, #15, c15, c12, c8, #0
@ mcr T1
	mcr p0, #0, r0, c0, c0, #0
	mcr p7, #4, r7, c11, c8, #0
	mcr p4, #7, r11, c12, c8, #5
@ mrc T1
	mrc p0, #0, r0, c0, c0, #0
	mrc p7, #4, r7, c11, c8, #0
	mrc p4, #7, r11, c12, c8, #5
@ mrc.flags T1
	mrc p0, #0, APSR_nzcv, c0, c0, #0
	mrc p15, #7, APSR_nzcv, c15, c15, #7
	mrc p7, #2, APSR_nzcv, c8, c8, #0
@ mcrr T1
	mcrr p0, #0, r0, r0, c0
	mcrr p15, #10, r11, r4, c8
	mcrr p0, #5, r11, r2, c5
@ mrrc T1
	mrrc p15, #10, r11, r4, c8
	mrrc p0, #5, r11, r2, c5
	mrrc p5, #0, r10, r3, c6
@ cdp2 T2
	cdp2 p0, #0, c0, c0, c0, #0
	cdp2 p15, #15, c15, c15, c15, #7
	cdp2 p4, #15, c15, c12, c8, #0
@ mcr2 T2
	mcr2 p0, #0, r0, c0, c0, #0
	mcr2 p7, #4, r7, c11, c8, #0
	mcr2 p4, #7, r11, c12, c8, #5
@ mrc2 T2
	mrc2 p0, #0, r0, c0, c0, #0
	mrc2 p7, #4, r7, c11, c8, #0
	mrc2 p4, #7, r11, c12, c8, #5
@ mcrr2 T2
	mcrr2 p0, #0, r0, r0, c0
	mcrr2 p15, #10, r11, r4, c8
	mcrr2 p0, #5, r11, r2, c5
@ mrrc2 T2
	mrrc2 p15, #10, r11, r4, c8
	mrrc2 p0, #5, r11, r2, c5
	mrrc2 p5, #0, r10, r3, c6
