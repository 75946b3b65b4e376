; Twelve calls that differ in one constant become a loop over a table of bytes.
declare i32 @note(i32)

define i32 @initialise(i32 %x, i32 %y, ptr %memory) {
  call i32 @note(i32 174)
  call i32 @note(i32 213)
  call i32 @note(i32 128)
  call i32 @note(i32 168)
  call i32 @note(i32 63)
  call i32 @note(i32 211)
  call i32 @note(i32 0)
  call i32 @note(i32 64)
  call i32 @note(i32 141)
  call i32 @note(i32 20)
  call i32 @note(i32 32)
  call i32 @note(i32 175)
  ret i32 0
}
