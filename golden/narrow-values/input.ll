; None of these needs an extension or a mask.
define zeroext i1 @is_digit(ptr %text) {
  %letter = load i8, ptr %text
  %offset = add i8 %letter, -48
  %fits = icmp ult i8 %offset, 10
  ret i1 %fits
}

define i32 @top_byte(ptr %word) {
  %whole = load i32, ptr %word
  %top = lshr i32 %whole, 24
  ret i32 %top
}

define zeroext i1 @is_zero_float(i32 %bits) {
  %magnitude = and i32 %bits, 2147483647
  %is_zero = icmp eq i32 %magnitude, 0
  ret i1 %is_zero
}
