; `if (x) *p += y; else *p -= y;` loads once before the branch and stores once after it.
define i32 @adjust(i32 %x, i32 %y, ptr %memory) {
entry:
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %down, label %up
up:
  %old_up = load i32, ptr %memory
  %more = add i32 %old_up, %y
  %mixed_up = xor i32 %more, 4660
  store i32 %mixed_up, ptr %memory
  br label %done
down:
  %old_down = load i32, ptr %memory
  %less = sub i32 %old_down, %y
  %mixed_down = xor i32 %less, 4660
  store i32 %mixed_down, ptr %memory
  br label %done
done:
  ret i32 %x
}

; `if (x) *p += 3; else *p += 4;` is one load, add and store.
define i32 @bump(i32 %x, i32 %y, ptr %memory) {
entry:
  %is_zero = icmp eq i32 %x, 0
  br i1 %is_zero, label %four, label %three
three:
  %old_three = load i32, ptr %memory
  %new_three = add i32 %old_three, 3
  store i32 %new_three, ptr %memory
  br label %done
four:
  %old_four = load i32, ptr %memory
  %new_four = add i32 %old_four, 4
  store i32 %new_four, ptr %memory
  br label %done
done:
  ret i32 %y
}
