; A repeat that is hardly larger than the call which would replace it.

define i32 @first(i32 %a, i32 %b, i32 %c) {
entry:
  %sum = add i32 %a, %b
  %mixed = xor i32 %sum, %c
  %shifted = shl i32 %mixed, 3
  %difference = sub i32 %shifted, %a
  %masked = and i32 %difference, %b
  %product = mul i32 %masked, %c
  %result = lshr i32 %product, 1
  ret i32 %result
}

define i32 @second(i32 %a, i32 %b, i32 %c) {
entry:
  %sum = add i32 %c, %a
  %mixed = xor i32 %sum, %b
  %shifted = shl i32 %mixed, 3
  %difference = sub i32 %shifted, %c
  %masked = and i32 %difference, %a
  %product = mul i32 %masked, %b
  %result = ashr i32 %product, 2
  ret i32 %result
}
