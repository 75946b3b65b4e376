; A repeat that is no larger than the call which would replace it.

define i32 @first(i32 %a, i32 %b, i32 %c) {
entry:
  %add = add nsw i32 %b, %a
  %xor = xor i32 %add, %c
  %mul = mul nsw i32 %xor, 3
  ret i32 %mul
}

define range(i32 -536870912, 536870912) i32 @second(i32 %a, i32 %b, i32 %c) {
entry:
  %add = add nsw i32 %c, %a
  %xor = xor i32 %add, %b
  %shr = ashr i32 %xor, 2
  ret i32 %shr
}
