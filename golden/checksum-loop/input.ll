; A counted loop over bytes.
define i32 @checksum(ptr %bytes, i32 %count) {
entry:
  %is_empty = icmp eq i32 %count, 0
  br i1 %is_empty, label %done, label %loop
loop:
  %at = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 5381, %entry ], [ %mixed, %loop ]
  %address = getelementptr inbounds i8, ptr %bytes, i32 %at
  %byte = load i8, ptr %address
  %word = zext i8 %byte to i32
  %scaled = mul i32 %sum, 33
  %mixed = xor i32 %scaled, %word
  %next = add nuw i32 %at, 1
  %is_last = icmp eq i32 %next, %count
  br i1 %is_last, label %done, label %loop
done:
  %result = phi i32 [ 5381, %entry ], [ %mixed, %loop ]
  ret i32 %result
}
