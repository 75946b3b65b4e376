; Bit tests are shifts, a comparison with -1 is an addition, and no compare repeats flags that are there already.

define i32 @one_bit(i32 %x, i32 %y, ptr %memory) {
entry:
  %bit = and i32 %x, 1024
  %holds = icmp ne i32 %bit, 0
  br i1 %holds, label %mark, label %done
mark:
  store volatile i32 %y, ptr %memory
  br label %done
done:
  ret i32 0
}

define i32 @low_bits(i32 %x, i32 %y, ptr %memory) {
entry:
  %bits = and i32 %x, 1023
  %holds = icmp eq i32 %bits, 0
  br i1 %holds, label %mark, label %done
mark:
  store volatile i32 %y, ptr %memory
  br label %done
done:
  ret i32 0
}

define i32 @common_bits(i32 %x, i32 %y, ptr %memory) {
entry:
  %bits = and i32 %x, %y
  %holds = icmp ne i32 %bits, 0
  br i1 %holds, label %mark, label %done
mark:
  store volatile i32 %y, ptr %memory
  br label %done
done:
  ret i32 0
}

define i32 @minus_one(i32 %x, i32 %y, ptr %memory) {
entry:
  %holds = icmp eq i32 %x, -1
  br i1 %holds, label %mark, label %done
mark:
  store volatile i32 %y, ptr %memory
  br label %done
done:
  ret i32 0
}

define i32 @three_ways(i32 %x, i32 %y, ptr %memory) {
entry:
  %same = icmp eq i32 %x, %y
  br i1 %same, label %done, label %differ
differ:
  %less = icmp slt i32 %x, %y
  br i1 %less, label %mark, label %other
mark:
  store volatile i32 %y, ptr %memory
  br label %done
other:
  %seen = load volatile i32, ptr %memory
  br label %done
done:
  ret i32 %x
}
