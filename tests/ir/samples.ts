/** IR for the front end's tests, and short ways to read it. */
import { parseModule } from "../../src/ir/parse/parse.js";
import { verifyModule } from "../../src/ir/verify/verify.js";
import { InputError } from "../../src/support/errors.js";
import { tool } from "../support/tools.js";

export function read(text, file = "in.ll") {
  const module = parseModule(text, file);
  verifyModule(module);
  return module;
}

/** "line:column: message" for an InputError, or null if there is none. Any other error is thrown. */
export function complaint(work) {
  try {
    work();
    return null;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return `${error.place?.line}:${error.place?.column}: ${error.message}`;
  }
}

/** What LLVM makes of the text, once it has verified it. */
export function normalised(text) {
  return tool("opt", ["-passes=verify", "-S"], { input: text });
}

/** Every instruction and every kind of constant and global, with nothing that the parser drops. */
export const everything = String.raw`source_filename = "caf\C3\A9.c"
target triple = "thumbv7em-unknown-none-eabihf"
module asm ".set \22x\22, 1"
$group = comdat any

@bytes = private unnamed_addr constant [5 x i8] c"a\00\FF\\\22", section ".text.b", align 1
@mixed = weak hidden global { i8, <{ i16, ptr }>, [2 x float] } { i8 -1, <{ i16, ptr }> <{ i16 7, ptr @later }>, [2 x float] [float 1.5, float 0x7FF8000020000000] }, comdat($group)
@"odd name" = internal thread_local global i65 -18446744073709551616
@outside = external global i32
@maybe = extern_weak global i8
@shared = common global [3 x i16] zeroinitializer, align 2
@halves = global <2 x half> <half 0xH0001, half 2.0>
@inside = global ptr getelementptr (i8, ptr @bytes, i32 3)
@distance = global i32 sub (i32 ptrtoint (ptr @bytes to i32), i32 ptrtoint (ptr @shared to i32))
@device = externally_initialized global ptr inttoptr (i32 1073741824 to ptr) #1
@label = global ptr blockaddress(@control, %far)
@other = weak_odr alias i32, ptr @mixed

declare extern_weak void @later(ptr byval({ i32, i8 }) align 4, i8 signext, ...)
declare i32 @llvm.read_register.i32(metadata)

define internal fastcc zeroext i8 @control(i32 %x, ptr noundef %p) unnamed_addr #0 section ".ram" align 8 {
entry:
  switch i32 %x, label %far [
    i32 1, label %join
    i32 -2, label %join
    i32 3, label %"two words"
  ]
"two words":
  indirectbr ptr %p, [label %far, label %join]
far:
  callbr void asm sideeffect "b $0", "!i"() to label %join [label %never]
join:
  %v = phi i8 [ 1, %entry ], [ 1, %entry ], [ undef, %"two words" ], [ poison, %far ], [ %next, %join ]
  %next = add nuw nsw i8 %v, 1
  %more = icmp samesign ult i8 %next, 9
  br i1 %more, label %join, label %done
done:
  ret i8 %v
never:
  unreachable
}

define void @memory(ptr %p, i32 %n) {
  %a = alloca [4 x i32], i32 %n, align 16
  %e = getelementptr inbounds nuw { i8, [4 x i32] }, ptr %a, i32 %n, i32 1, i16 -1
  %l = load volatile i24, ptr %e, align 1
  %w = load atomic i32, ptr %p syncscope("singlethread") acquire, align 4
  store atomic volatile i32 %w, ptr null release, align 4
  %c = cmpxchg weak volatile ptr %p, i32 1, i32 %w acq_rel monotonic, align 4
  %u = atomicrmw umax ptr %p, i16 3 seq_cst, align 2
  fence seq_cst
  %arg = va_arg ptr %p, double
  %sp = call i32 @llvm.read_register.i32(metadata !{!"sp"})
  tail call void (ptr, i8, ...) @later(ptr byval({ i32, i8 }) align 4 %p, i8 signext 1, double %arg) #2
  ret void
}

define <2 x i32> @compute(<2 x i32> %v, float %f, { i32, [2 x i8] } %s) {
  %m = extractvalue { i32, [2 x i8] } %s, 1, 0
  %t = insertvalue { i32, [2 x i8] } zeroinitializer, i8 %m, 1, 1
  %z = zext nneg i8 %m to i32
  %d = sdiv exact i32 %z, 3
  %o = or disjoint i32 %d, 8
  %g = fmul fast float %f, 0x36A0000000000000
  %n = fneg nnan float %g
  %k = fcmp ninf uno float %n, -0.0
  %r = select i1 %k, i32 %o, i32 ptrtoint (ptr @outside to i32)
  %y = freeze i32 %r
  %b = bitcast float %n to <2 x i16>
  %x = extractelement <2 x i16> %b, i8 1
  %i = insertelement <2 x i32> %v, i32 %y, i32 0
  %h = shufflevector <2 x i32> %i, <2 x i32> splat (i32 5), <2 x i32> <i32 3, i32 poison>
  ret <2 x i32> %h
}

attributes #0 = { noinline alignstack=8 memory(argmem: readwrite) "interrupt"="IRQ" }
attributes #1 = { "data-section"=".fast" }
attributes #2 = { nomerge }
`;

export const cProgram = String.raw`
  #include <stdarg.h>
  #include <stdio.h>
  typedef int four __attribute__((vector_size(16)));
  struct node { int values[9]; struct node *next; int (*visit)(struct node); unsigned flags : 3; };
  extern int absent __attribute__((weak));
  static int total(struct node n) { int sum = n.flags; for (int i = 0; i < 9; i++) sum += n.values[i]; return sum; }
  struct node root = {{1, 2, 3}, &root, total, 5};
  int *inner = &root.values[2];
  volatile float tiny = 1e-40f;
  _Atomic int counter;
  __attribute__((constructor)) static void prepare(void) { counter += 3; }
  __attribute__((noinline)) double sum(int count, ...) {
    va_list list; va_start(list, count);
    double parts[count], all = 0;
    for (int i = 0; i < count; i++) all += parts[i] = va_arg(list, double);
    va_end(list);
    return all + parts[0];
  }
  __attribute__((noinline)) int jump(int x) {
    static void *table[] = {&&even, &&odd};
    goto *table[x & 1];
  even: __asm__ goto("cmp %0, #2; beq %l1" : : "r"(x) : "cc" : odd); return 10;
  odd: return 20;
  }
  _Complex float square(_Complex float z) { return z * z; }
  int main(void) {
    four v = {1, counter, 3, 4};
    v = __builtin_shufflevector(v, v * v, 5, 0, 7, 2);
    printf("%d %d %g %g %d %d %d %d %g\n", root.next->visit(root), *inner, tiny * 2.0, sum(2, 0.5, 0.25), jump(counter + 1),
      jump(counter - 1), v[0] + v[2], &absent != 0, (double)__real__ square(counter));
    return 4;
  }`;

export const cxxProgram = String.raw`
  extern "C" int printf(const char *, ...);
  struct Shape { virtual int sides() { return 0; } int colour = 7; };
  struct Square : virtual Shape { int sides() override { return 4; } };
  volatile int seed = 5;
  template <class T> struct Cache { static inline int value = T().sides() + seed; };
  int main() { static Square square; Shape *volatile shape = &square; printf("%d %d\n", Cache<Square>::value, shape->colour); }`;
