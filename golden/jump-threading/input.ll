; A status that is chosen and then tested is never computed: each compare branches to where its status leads.
declare i32 @note(i32)

define i32 @check(i32 %x, i32 %y, ptr %memory) {
entry:
  %is_small = icmp ult i32 %x, 10
  br i1 %is_small, label %second, label %join
second:
  %is_large = icmp sgt i32 %y, 99
  %chosen = select i1 %is_large, i32 2, i32 0
  br label %join
join:
  %status = phi i32 [ 1, %entry ], [ %chosen, %second ]
  %is_fine = icmp eq i32 %status, 0
  br i1 %is_fine, label %fine, label %done
fine:
  call i32 @note(i32 %x)
  br label %done
done:
  ret i32 0
}
