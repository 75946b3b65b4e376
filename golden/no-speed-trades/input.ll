; A division stays a division, a long copy stays a call, and a short one goes inline.
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)

define i32 @tenth(i32 %x, i32 %y, ptr %memory) {
  %quotient = udiv i32 %x, 10
  ret i32 %quotient
}

define i32 @copy_word(i32 %x, i32 %y, ptr %memory) {
  %next = getelementptr i8, ptr %memory, i32 4
  call void @llvm.memcpy.p0.p0.i32(ptr align 4 %memory, ptr align 4 %next, i32 4, i1 false)
  ret i32 %x
}

define i32 @copy_bytes(i32 %x, i32 %y, ptr %memory) {
  %next = getelementptr i8, ptr %memory, i32 8
  call void @llvm.memcpy.p0.p0.i32(ptr align 1 %memory, ptr align 1 %next, i32 7, i1 false)
  ret i32 0
}
