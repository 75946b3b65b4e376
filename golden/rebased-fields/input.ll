; Bytes at offsets 2, 4, 12 and 44 from a far place, used 3, 2, 8 and 7 times. A base at 2 makes 13 uses narrow,
; against 8 for the most used offset; the uses of 44 get a base of their own.
define void @poke(ptr %device, i8 %value) {
  %at2 = getelementptr i8, ptr %device, i32 202
  %at4 = getelementptr i8, ptr %device, i32 204
  %at12 = getelementptr i8, ptr %device, i32 212
  %at44 = getelementptr i8, ptr %device, i32 244
  store volatile i8 %value, ptr %at12
  %read1 = load volatile i8, ptr %at2
  store volatile i8 %read1, ptr %at44
  store volatile i8 %read1, ptr %at12
  %read4 = load volatile i8, ptr %at4
  store volatile i8 %read4, ptr %at12
  %read6 = load volatile i8, ptr %at44
  store volatile i8 %read6, ptr %at2
  store volatile i8 %read6, ptr %at12
  store volatile i8 %read6, ptr %at44
  %read10 = load volatile i8, ptr %at44
  store volatile i8 %read10, ptr %at12
  %read12 = load volatile i8, ptr %at4
  %read13 = load volatile i8, ptr %at44
  store volatile i8 %read13, ptr %at12
  store volatile i8 %read13, ptr %at2
  %read16 = load volatile i8, ptr %at44
  store volatile i8 %read16, ptr %at12
  %read18 = load volatile i8, ptr %at12
  store volatile i8 %read18, ptr %at44
  ret void
}
