; The call is in tail position on one path, and becomes a conditional jump, so lr is never saved.
; cpus: cortex-m4
declare i32 @note(i32)

define i32 @forward(i32 %x, i32 %y, ptr %memory) {
entry:
  %is_negative = icmp slt i32 %x, 0
  br i1 %is_negative, label %done, label %call
call:
  %noted = tail call i32 @note(i32 %x)
  br label %done
done:
  %result = phi i32 [ 7, %entry ], [ %noted, %call ]
  ret i32 %result
}
