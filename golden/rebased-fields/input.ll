; Bytes at offsets 2, 4, 12 and 44 from a far place, used 3, 2, 8 and 7 times. A base at 2 makes 13 uses narrow,
; against 8 for the most used offset; the uses of 44 get a base of their own.
define void @fill(ptr %device, i8 %value) {
  %at2 = getelementptr i8, ptr %device, i32 202
  %at4 = getelementptr i8, ptr %device, i32 204
  %at12 = getelementptr i8, ptr %device, i32 212
  %at44 = getelementptr i8, ptr %device, i32 244
  store volatile i8 %value, ptr %at2
  store volatile i8 %value, ptr %at2
  store volatile i8 %value, ptr %at2
  store volatile i8 %value, ptr %at4
  store volatile i8 %value, ptr %at4
  store volatile i8 %value, ptr %at12
  store volatile i8 %value, ptr %at12
  store volatile i8 %value, ptr %at12
  store volatile i8 %value, ptr %at12
  store volatile i8 %value, ptr %at12
  store volatile i8 %value, ptr %at12
  store volatile i8 %value, ptr %at12
  store volatile i8 %value, ptr %at12
  store volatile i8 %value, ptr %at44
  store volatile i8 %value, ptr %at44
  store volatile i8 %value, ptr %at44
  store volatile i8 %value, ptr %at44
  store volatile i8 %value, ptr %at44
  store volatile i8 %value, ptr %at44
  store volatile i8 %value, ptr %at44
  ret void
}
