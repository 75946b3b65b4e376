; Arms that do the same operations on so many different operands that choosing costs more than it saves.

define void @update(i32 %up, ptr %p, ptr %q) {
entry:
  %tobool.not = icmp eq i32 %up, 0
  br i1 %tobool.not, label %if.else, label %if.then

if.then:
  %arrayidx = getelementptr inbounds nuw i8, ptr %p, i32 4
  %0 = load i32, ptr %arrayidx, align 4
  %add = add nsw i32 %0, 3
  store i32 %add, ptr %arrayidx, align 4
  %arrayidx1 = getelementptr inbounds nuw i8, ptr %p, i32 28
  %1 = load i32, ptr %arrayidx1, align 4
  %arrayidx2 = getelementptr inbounds nuw i8, ptr %q, i32 16
  %2 = load i32, ptr %arrayidx2, align 4
  %xor = xor i32 %2, %1
  store i32 %xor, ptr %arrayidx2, align 4
  br label %if.end

if.else:
  %arrayidx3 = getelementptr inbounds nuw i8, ptr %q, i32 8
  %3 = load i32, ptr %arrayidx3, align 4
  %add4 = add nsw i32 %3, 9
  store i32 %add4, ptr %arrayidx3, align 4
  %arrayidx5 = getelementptr inbounds nuw i8, ptr %q, i32 12
  %4 = load i32, ptr %arrayidx5, align 4
  %arrayidx6 = getelementptr inbounds nuw i8, ptr %p, i32 20
  %5 = load i32, ptr %arrayidx6, align 4
  %xor7 = xor i32 %5, %4
  store i32 %xor7, ptr %arrayidx6, align 4
  br label %if.end

if.end:
  ret void
}
