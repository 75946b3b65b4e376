; A dense switch, and calls with values that live across them.
declare i32 @start(i32)
declare i32 @stop()
declare void @report(ptr, i32)

@unknown = private unnamed_addr constant [16 x i8] c"unknown command\00"

define i32 @dispatch(i32 %command, i32 %value) {
entry:
  switch i32 %command, label %other [
    i32 0, label %starting
    i32 1, label %stopping
    i32 2, label %doubling
    i32 3, label %done
    i32 4, label %restarting
    i32 5, label %starting
  ]
restarting:
  call i32 @stop()
  br label %starting
starting:
  %started = call i32 @start(i32 %value)
  br label %done
stopping:
  %stopped = call i32 @stop()
  br label %done
doubling:
  %doubled = shl i32 %value, 1
  br label %done
other:
  call void @report(ptr @unknown, i32 %command)
  br label %done
done:
  %result = phi i32 [ %started, %starting ], [ %stopped, %stopping ], [ %doubled, %doubling ], [ %value, %entry ], [ -1, %other ]
  ret i32 %result
}
