; An index into records becomes a pointer, and the count runs down on the flags of its own subtraction.
define i32 @sum(i32 %x, i32 %y, ptr %memory) {
entry:
  br label %test
test:
  %index = phi i32 [ 0, %entry ], [ %next, %body ]
  %total = phi i32 [ %x, %entry ], [ %added, %body ]
  %is_done = icmp eq i32 %index, 40
  br i1 %is_done, label %done, label %body
body:
  %record = getelementptr [3 x i32], ptr %memory, i32 %index
  %field = load i32, ptr %record
  %added = add i32 %total, %field
  %next = add i32 %index, 1
  br label %test
done:
  ret i32 %total
}

; `while (count--)`: the subtraction's borrow ends the loop.
define i32 @repeat(i32 %x, i32 %y, ptr %memory) {
entry:
  %times = and i32 %x, 255
  br label %test
test:
  %count = phi i32 [ %times, %entry ], [ %fewer, %body ]
  %fewer = add i32 %count, -1
  %is_done = icmp eq i32 %count, 0
  br i1 %is_done, label %done, label %body
body:
  store volatile i32 %y, ptr %memory
  br label %test
done:
  ret i32 %y
}
