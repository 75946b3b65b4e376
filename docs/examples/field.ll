target triple = "thumbv7em-none-eabi"

define i32 @field(ptr %record) {
  %address = getelementptr i8, ptr %record, i32 160
  %value = load i32, ptr %address
  ret i32 %value
}
