; Functions too small to pay for a parameter or a thunk.

define range(i32 -2147483645, -2147483648) i32 @add3(i32 %x) {
entry:
  %add = add nsw i32 %x, 3
  ret i32 %add
}

define range(i32 -2147483643, -2147483648) i32 @add5(i32 %x) {
entry:
  %add = add nsw i32 %x, 5
  ret i32 %add
}

define range(i32 -2147483645, -2147483648) i32 @also3(i32 %x) {
entry:
  %add = add nsw i32 %x, 3
  ret i32 %add
}
