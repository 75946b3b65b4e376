; The cases that only choose a constant become a table of bytes, and a table of words is narrowed to bytes too.
@prescalers = private unnamed_addr constant [8 x i32] [i32 1, i32 3, i32 10, i32 24, i32 50, i32 96, i32 125, i32 200]

define i32 @choose(i32 %x, i32 %y, ptr %memory) {
entry:
  switch i32 %x, label %done [
    i32 0, label %case0
    i32 1, label %case1
    i32 2, label %case2
    i32 3, label %case3
    i32 4, label %case4
    i32 5, label %case5
    i32 6, label %case6
    i32 7, label %case7
  ]
case0:
  br label %done
case1:
  br label %done
case2:
  br label %done
case3:
  br label %done
case4:
  br label %done
case5:
  br label %done
case6:
  br label %done
case7:
  br label %done
done:
  %value = phi i32 [ %y, %entry ], [ 17, %case0 ], [ 4, %case1 ], [ 90, %case2 ], [ 33, %case3 ], [ 61, %case4 ], [ 8, %case5 ], [ 120, %case6 ], [ 77, %case7 ]
  ret i32 %value
}

define i32 @prescaler(i32 %x, i32 %y, ptr %memory) {
  %setting = and i32 %x, 7
  %entry = getelementptr i32, ptr @prescalers, i32 %setting
  %value = load i32, ptr %entry
  ret i32 %value
}
