; One division gives a quotient and its remainder, and clamps to a power of two saturate.
declare i32 @llvm.smin.i32(i32, i32)
declare i32 @llvm.smax.i32(i32, i32)

define i32 @divide_once(i32 %x, i32 %y, ptr %memory) {
  %divisor = or i32 %y, 1
  %quotient = udiv i32 %x, %divisor
  %product = mul i32 %quotient, %divisor
  %remainder = sub i32 %x, %product
  store i32 %remainder, ptr %memory
  ret i32 %quotient
}

define i32 @to_sample(i32 %x, i32 %y, ptr %memory) {
  %below = call i32 @llvm.smin.i32(i32 %x, i32 127)
  %within = call i32 @llvm.smax.i32(i32 %below, i32 -128)
  ret i32 %within
}

define i32 @to_pixel(i32 %x, i32 %y, ptr %memory) {
  %above = call i32 @llvm.smax.i32(i32 %x, i32 0)
  %within = call i32 @llvm.smin.i32(i32 %above, i32 255)
  ret i32 %within
}
