; 64-bit sums, comparisons, shifts and division.
define i64 @later(i64 %start, i32 %delay, i64 %limit) {
  %wide = zext i32 %delay to i64
  %scaled = shl i64 %wide, 10
  %end = add i64 %start, %scaled
  %is_early = icmp ult i64 %end, %limit
  %result = select i1 %is_early, i64 %end, i64 %limit
  ret i64 %result
}

define i32 @seconds(i64 %ticks) {
  %quotient = udiv i64 %ticks, 1000000
  %result = trunc i64 %quotient to i32
  ret i32 %result
}
