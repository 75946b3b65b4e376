; Cases four apart become a table after a rotation, large neighbours a chain that subtracts, and a set one bit test.
declare i32 @note(i32)

define i32 @spaced(i32 %x, i32 %y, ptr %memory) {
entry:
  switch i32 %x, label %done [
    i32 5, label %case0
    i32 9, label %case1
    i32 13, label %case2
    i32 17, label %case3
    i32 21, label %case4
    i32 25, label %case5
    i32 29, label %case6
    i32 33, label %case7
  ]
case0:
  call i32 @note(i32 1)
  br label %case1
case1:
  call i32 @note(i32 2)
  br label %case2
case2:
  call i32 @note(i32 3)
  br label %case3
case3:
  call i32 @note(i32 4)
  br label %case4
case4:
  call i32 @note(i32 5)
  br label %case5
case5:
  call i32 @note(i32 6)
  br label %case6
case6:
  call i32 @note(i32 7)
  br label %case7
case7:
  call i32 @note(i32 8)
  br label %done
done:
  ret i32 0
}

define i32 @neighbours(i32 %x, i32 %y, ptr %memory) {
entry:
  switch i32 %x, label %done [
    i32 4096, label %case0
    i32 4101, label %case1
    i32 4300, label %case2
  ]
case0:
  call i32 @note(i32 1)
  br label %case1
case1:
  call i32 @note(i32 2)
  br label %case2
case2:
  call i32 @note(i32 3)
  br label %done
done:
  ret i32 0
}

define i32 @vowel(i32 %x, i32 %y, ptr %memory) {
entry:
  switch i32 %x, label %done [
    i32 97, label %found
    i32 101, label %found
    i32 105, label %found
    i32 111, label %found
    i32 117, label %found
    i32 121, label %found
  ]
found:
  store i32 %y, ptr %memory
  br label %done
done:
  ret i32 %x
}
