; Guards and selects would cost more than these two short branches, so they stay.
define i32 @clip(i32 %x, i32 %y, ptr %memory) {
entry:
  %is_small = icmp ult i32 %x, 10
  br i1 %is_small, label %inner, label %done
inner:
  %is_odd = icmp sgt i32 %y, 3
  br i1 %is_odd, label %change, label %done
change:
  store i32 %y, ptr %memory
  %sum = add i32 %x, %y
  br label %done
done:
  %result = phi i32 [ %x, %entry ], [ %y, %inner ], [ %sum, %change ]
  ret i32 %result
}
