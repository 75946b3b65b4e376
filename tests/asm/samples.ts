/** Texts that GNU as accepts too, by what they exercise. `outside` is defined at link time. */
const unified = (text) => `.syntax unified\n.thumb\n${text}\n`;

export const samples = {
  "offsets that are odd while sizes settle": `
    .syntax unified
    .uleb128 last - first
    b 1f; nop
    1: nop
    first: nop; b first; .space 200
    last: nop
  `,
  "a load from between two others' words": `
    .syntax unified
    ldr r0, near
    ldr r0, far
    ldr r0, near
    ldr r0, odd
    .align 2
    near: .short 1
    odd: .short 2, 3, 4
    far: .word 5
  `,
  "a name that is assigned again": `
    .syntax unified
    a: nop
    b: nop
    q: nop
    .type q, %function
    .set x, a
    .type x, %function
    .set x, b
    .type x, %function
    .global x
    .word x
  `,
  expressions: unified(String.raw`
    .data
    .word 1UL, 2l, 010, 0b101, 0XfF, 'a, '\n', 'z' + 1, -7 / 2, -7 % 2, 1 << 33 >> 33, ~5, !5, !0, 6 ! 3, +3
    .word 1 == 1 + 1, 1 < 2, 2 <> 2, 3 >= 3, 1 | 2 + 1, 1 || 0 && 0, 2 && 3, 2 * (3 + 4), 1 ^ 3 & 2, 4 - 1 << 1
    .quad 0xfedcba9876543210, -1
    .word later * 3, end - start, (end - start) / 2, outside + 4, start + 8, . - start, outside - .
    start: .short 1, end - start; .byte -1, 255
    later = 40
    count = 0
    .rept 3
    .byte count; count = count + 1
    .endr
    .set moving, start; .word moving; .set moving, moving + 1; .word moving
    end:`),
  data: unified(String.raw`
    .data
    .ascii "a;b@c//d/*e*/", "\x41\101\t\"\\" "joined", "\18\099"
    .asciz "one", "two"; .string "µ"; .string16 "ab"; .string32 "c"
    .float 1.5, -0.1, 1e10, 0f2.5, inf; .double 0.1, -3, .5
    .uleb128 0, 127, 128, far - near; .sleb128 -1, 64, -65, near - far
    near: .space 200, 7; .skip 3; .zero 2; .fill 2, 3, -1; .fill 1, 8, 0x1122334455667788; .fill 2
    far: .space far - near
    .dc.b 1; .dc.w 2; .dc.l 3; .ds.w 2; .dcb.l 2, 5; .2byte 1; .4byte 2; .8byte 3; .hword 4; .int 5
    .byte 1; .balign 4, 0xaa; .byte 1; .p2align 3,,2; .align 0; .byte 1; .even; .balignw 16, 0x1234
    .byte 1; .p2align 2; .p2alignl 4, 0xdeadbeef; .org . + 5, 9; . = . + 3
    .word outside(target1), outside(TARGET1) + 4
    pic: .word _GLOBAL_OFFSET_TABLE_ - (pic + 4), outside(GOT), outside(GOT_PREL) + (. - pic)
    .ident "made for a test"`),
  macros: unified(String.raw`
    .macro triple a, b = 2, c:vararg
      .byte \a, \b
      .ifnb \c; .byte \c; .endif
    .endm
    .macro countdown n:req
      .if \n == 0; .exitm; .endif
      .byte \n
      countdown "(\n - 1)"
    .endm
    .macro maker name, suffix
      .macro \name register
        mov\suffix \register, #\@
      .endm
    .endm
    .macro load parts:vararg
      ldr r0, \parts
    .endm
    .macro same first, second
      .ifc \first, \second; .byte 1; .else; .byte 0; .endif
      .if \first == r0; .byte 2; .elseif \first != r1; .byte 3; .else; .byte 4; .endif
    label\@\(): .short label\@ - .
    .endm
    maker setter, s
    SETTER r1
    load [r1, #4]
    same r0, r0
    same r1 r0
    same r2, r0
    triple 1
    triple 1 + 1 3
    triple b=9, a=8
    triple 1,, 3, 4, 5
    countdown 3
    .purgem triple
    .irp register, r1, r2 r3
      .irpc digit, 12
        .byte \digit
      .endr
      movs \register, #0
    .endr
    .rept 0
      nonsense
    .endr
    .ifdef nothing; .if nonsense; .endif; .else; .byte 1; .endif
    .ifndef nothing; .byte 2; .endif
    .ifeqs "a", "a"; .byte 3; .endif
    .ifgt -1; .byte 0; .else; .byte 4; .endif
    .altmacro
    .macro numbered number
    item&number: .byte number
    .endm
    numbered %(2 * 3)
    .noaltmacro`),
  labels: unified(`
    .global public, secret; .hidden secret; .weak replaceable
    .type local, %function
    local: nop
    .thumb_func
    public: nop
    secret: nop
    replaceable: nop
    1: b 1b; b 1f
    cbnz r1, 1f
    1: beq 1b; bne 10f; cbz r0, 10f; b local; b public; b secret; b replaceable; bgt public; b outside; blt outside
    10: bl local; bl public; bl outside; b .; b . + 4; bl d1
    adr r0, local; adr r1, 2f; adr r8, 2f; adr r2, #2f; ldr r0, 2f; ldr r0, 2f + 4; ldr r9, 2f; ldrb r0, 2f
    ldrd r0, r1, 2f; vldr s0, 2f; ldr r0, 1b
    beq 3f; b 4f; tbb [pc, r0]
    5: .byte (2f - 5b) / 2, 0
    .align 2
    2: .word local, public, 2b
    .space 300
    3: .space 2100
    4: movw r0, #:lower16:outside + 4; movt r0, #:upper16:outside + 4; movw r1, :lower16:0x12345678
    d1: "odd name": b "odd name"
    .size local, . - local
    .thumb_set alias, local; .set other, public; .word alias, other`),
  pools: unified(`
    ldr r0, =0x12345678; ldr r1, =outside; ldr r2, =0x12345678; ldr r3, =1; ldr r4, =0xffffff00; ldr r5, =0x1234
    ldr r8, =outside + 4; ldr sp, =1; ldr r0, =later; ldr pc, =outside; vldr s0, =0x3f800000; vldr s1, =0x3f800001
    nop
    .ltorg
    ldr r0, =0x12345678
    .pool
    nop
    .section .text.other
    ldr r0, =here
    here: .equ later, 3`),
  "forward constants": unified(`
    movs r0, #four; adds r0, #four; cmp r0, #four; lsls r0, #four; ldr r0, [r1, #four]; svc four
    mov r0, #minus; add r0, r1, #minus; and r0, r1, #minus; movs r0, #(2f - 1f)
    1: b 2f; 2:
    .equ four, 4; .equ minus, -257`),
  "IT blocks": unified(`
    ittee eq; moveq r0, r1; addeq r0, r0, #1; movsne r0, #1; bne outside
    it cs; bxhs lr
    ITE GT; ADDGT R0, R1; VMOVLE.F32 S0, S1
    itt ne; .inst.n 0x2001; bkpt 1
    .inst 0xf3af8000; .inst.w 0xf3af8000; .inst 0xbf00
    counter .req r4
    adds counter, COUNTER, #1; push {counter, v2-v4, fp, lr}; .unreq counter
    mrc p4, #0, pc, c0, c0, #1; vrintn.f32.f32 s0, s1`),
  "divided syntax": `.thumb
    mov r0, r1; mov r0, r0; mov r0, r8; mov r0, #1; add r0, r1; add r0, r8, r0; add r0, r1, #-1; add sp, #-8
    and r0, r1, r0; lsl r0, #2; neg r0, r1; mul r0, r1; cpy r0, r1; ldsb r0, [r1, r2]; nop; swi 1; sdiv r0, r1, r2
    .syntax unified
    mov r0, r1; nop
`,
  sections: unified(`
    # A comment, as is this line
    nop /* and this,
    over two lines */ ; nop // and this
    .section .text.a; nop; .p2align 4; nop
    .pushsection .rodata.table, "a", %progbits; .word 1; .popsection
    nop
    .section .ramfunc, "awx"; bx lr; .previous; .byte 1
    .text 1; .byte 1, 1; .text; .byte 2, 2; .subsection 2; .byte 3, 3
    .section .rodata.str1.1, "aMS", %progbits, 1; text: .asciz "text"
    .section .text.shared, "axG", %progbits, shared, comdat; .weak shared; shared: bx lr
    .section .init_array, "aw", %init_array; .word shared
    .section ".quoted name", "a"; .word text + 1, .ramfunc + 2
    .section .stack, "aw", %nobits; .space 64
    .lcomm small, 2; .lcomm large, 16; .local mine; .comm mine, 3, 8; .comm theirs, 5; .bss; first: .space 4`),
  unwinding: unified(String.raw`
    .macro function name, body:vararg
    \name: .fnstart; \body; bx lr; .fnend
    .endm
    function leaf
    function none, .cantunwind
    function run, .save {r4, r5, r6, r7, lr}
    function gaps, .save {r0, r4, r6, r11}
    function large, .pad #0x1000
    function middling, .pad #0x180
    function negative, .pad #-0x180
    function old, .save {d8-d9}
    function raw, .unwind_raw 4, 0xb1, 1
    framed: .fnstart; .save {r4, r7, lr}; .setfp r7, sp, #4; .vsave {d8-d10}; .pad #8; .pad #16; nop; .fnend
    moved: .fnstart; .movsp ip; .save {r4, ip, lr}; nop; .fnend
    indexed: .fnstart; .personalityindex 2; .save {r4}; nop; .fnend
    .section .text.handled
    handled: .fnstart; .save {r4, lr}; .pad #8; .vsave {d8}; .personality outside; nop
    .handlerdata; .word 7; .fnend
    plain: .fnstart; .personality outside; nop; .fnend`),
};
