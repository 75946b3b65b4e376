; Without their branches, the first condition is just its own value and the second a copy of the sign.
define i32 @differs(i32 %x, i32 %y, ptr %memory) {
entry:
  %is_equal = icmp eq i32 %x, %y
  br i1 %is_equal, label %done, label %different
different:
  br label %done
done:
  %result = phi i32 [ 0, %entry ], [ 1, %different ]
  ret i32 %result
}

define i32 @sign(i32 %x, i32 %y, ptr %memory) {
entry:
  %is_negative = icmp slt i32 %x, 0
  br i1 %is_negative, label %negative, label %done
negative:
  br label %done
done:
  %mask = phi i32 [ 0, %entry ], [ -1, %negative ]
  %result = xor i32 %mask, %y
  ret i32 %result
}
