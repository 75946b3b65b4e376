; A macro with a loop and an early exit, copied with different constants.

@flushes = external global i32, align 4
@limit = external global ptr, align 4

define ptr @row(ptr %start, ptr %out, ptr %widths) {
entry:
  %0 = load i32, ptr %widths, align 4
  %sub.ptr.rhs.cast = ptrtoint ptr %start to i32
  br label %for.cond

for.cond:
  %out.addr.0 = phi ptr [ %out, %entry ], [ %out.addr.1, %if.end ]
  %i.0 = phi i32 [ %0, %entry ], [ %dec, %if.end ]
  %cmp = icmp sgt i32 %i.0, 0
  br i1 %cmp, label %for.body, label %cleanup

for.body:
  %incdec.ptr = getelementptr inbounds nuw i8, ptr %out.addr.0, i32 1
  store i8 32, ptr %out.addr.0, align 1
  %sub.ptr.lhs.cast = ptrtoint ptr %incdec.ptr to i32
  %sub.ptr.sub = sub i32 %sub.ptr.lhs.cast, %sub.ptr.rhs.cast
  %cmp1 = icmp sgt i32 %sub.ptr.sub, 511
  br i1 %cmp1, label %if.then, label %if.end

if.then:
  tail call void @flush(ptr %start)
  %1 = load i32, ptr @flushes, align 4
  %inc = add nsw i32 %1, 1
  store i32 %inc, ptr @flushes, align 4
  br label %if.end

if.end:
  %out.addr.1 = phi ptr [ %start, %if.then ], [ %incdec.ptr, %for.body ]
  %2 = load ptr, ptr @limit, align 4
  %cmp2 = icmp eq ptr %out.addr.1, %2
  %dec = add nsw i32 %i.0, -1
  br i1 %cmp2, label %cleanup, label %for.cond

cleanup:
  %out.addr.2 = phi ptr [ %out.addr.0, %for.cond ], [ %out.addr.1, %if.end ]
  %incdec.ptr5 = getelementptr inbounds nuw i8, ptr %out.addr.2, i32 1
  store i8 124, ptr %out.addr.2, align 1
  %arrayidx7 = getelementptr inbounds nuw i8, ptr %widths, i32 4
  %3 = load i32, ptr %arrayidx7, align 4
  br label %for.cond8

for.cond8:
  %out.addr.3 = phi ptr [ %incdec.ptr5, %cleanup ], [ %out.addr.4, %if.end19 ]
  %i6.0 = phi i32 [ %3, %cleanup ], [ %dec24, %if.end19 ]
  %cmp9 = icmp sgt i32 %i6.0, 0
  br i1 %cmp9, label %for.body11, label %cleanup25

for.body11:
  %incdec.ptr12 = getelementptr inbounds nuw i8, ptr %out.addr.3, i32 1
  store i8 46, ptr %out.addr.3, align 1
  %sub.ptr.lhs.cast13 = ptrtoint ptr %incdec.ptr12 to i32
  %sub.ptr.sub15 = sub i32 %sub.ptr.lhs.cast13, %sub.ptr.rhs.cast
  %cmp16 = icmp sgt i32 %sub.ptr.sub15, 511
  br i1 %cmp16, label %if.then17, label %if.end19

if.then17:
  tail call void @flush(ptr %start)
  %4 = load i32, ptr @flushes, align 4
  %inc18 = add nsw i32 %4, 1
  store i32 %inc18, ptr @flushes, align 4
  br label %if.end19

if.end19:
  %out.addr.4 = phi ptr [ %start, %if.then17 ], [ %incdec.ptr12, %for.body11 ]
  %5 = load ptr, ptr @limit, align 4
  %cmp20 = icmp eq ptr %out.addr.4, %5
  %dec24 = add nsw i32 %i6.0, -1
  br i1 %cmp20, label %cleanup25, label %for.cond8

cleanup25:
  %out.addr.5 = phi ptr [ %out.addr.3, %for.cond8 ], [ %out.addr.4, %if.end19 ]
  %incdec.ptr27 = getelementptr inbounds nuw i8, ptr %out.addr.5, i32 1
  store i8 10, ptr %out.addr.5, align 1
  %arrayidx29 = getelementptr inbounds nuw i8, ptr %widths, i32 8
  %6 = load i32, ptr %arrayidx29, align 4
  br label %for.cond30

for.cond30:
  %out.addr.6 = phi ptr [ %incdec.ptr27, %cleanup25 ], [ %out.addr.7, %if.end41 ]
  %i28.0 = phi i32 [ %6, %cleanup25 ], [ %dec46, %if.end41 ]
  %cmp31 = icmp sgt i32 %i28.0, 0
  br i1 %cmp31, label %for.body33, label %cleanup47

for.body33:
  %incdec.ptr34 = getelementptr inbounds nuw i8, ptr %out.addr.6, i32 1
  store i8 45, ptr %out.addr.6, align 1
  %sub.ptr.lhs.cast35 = ptrtoint ptr %incdec.ptr34 to i32
  %sub.ptr.sub37 = sub i32 %sub.ptr.lhs.cast35, %sub.ptr.rhs.cast
  %cmp38 = icmp sgt i32 %sub.ptr.sub37, 511
  br i1 %cmp38, label %if.then39, label %if.end41

if.then39:
  tail call void @flush(ptr %start)
  %7 = load i32, ptr @flushes, align 4
  %inc40 = add nsw i32 %7, 1
  store i32 %inc40, ptr @flushes, align 4
  br label %if.end41

if.end41:
  %out.addr.7 = phi ptr [ %start, %if.then39 ], [ %incdec.ptr34, %for.body33 ]
  %8 = load ptr, ptr @limit, align 4
  %cmp42 = icmp eq ptr %out.addr.7, %8
  %dec46 = add nsw i32 %i28.0, -1
  br i1 %cmp42, label %cleanup47, label %for.cond30

cleanup47:
  %out.addr.8 = phi ptr [ %out.addr.6, %for.cond30 ], [ %out.addr.7, %if.end41 ]
  %incdec.ptr49 = getelementptr inbounds nuw i8, ptr %out.addr.8, i32 1
  store i8 43, ptr %out.addr.8, align 1
  %arrayidx51 = getelementptr inbounds nuw i8, ptr %widths, i32 12
  %9 = load i32, ptr %arrayidx51, align 4
  br label %for.cond52

for.cond52:
  %out.addr.9 = phi ptr [ %incdec.ptr49, %cleanup47 ], [ %out.addr.10, %if.end63 ]
  %i50.0 = phi i32 [ %9, %cleanup47 ], [ %dec68, %if.end63 ]
  %cmp53 = icmp sgt i32 %i50.0, 0
  br i1 %cmp53, label %for.body55, label %cleanup69

for.body55:
  %incdec.ptr56 = getelementptr inbounds nuw i8, ptr %out.addr.9, i32 1
  store i8 48, ptr %out.addr.9, align 1
  %sub.ptr.lhs.cast57 = ptrtoint ptr %incdec.ptr56 to i32
  %sub.ptr.sub59 = sub i32 %sub.ptr.lhs.cast57, %sub.ptr.rhs.cast
  %cmp60 = icmp sgt i32 %sub.ptr.sub59, 511
  br i1 %cmp60, label %if.then61, label %if.end63

if.then61:
  tail call void @flush(ptr %start)
  %10 = load i32, ptr @flushes, align 4
  %inc62 = add nsw i32 %10, 1
  store i32 %inc62, ptr @flushes, align 4
  br label %if.end63

if.end63:
  %out.addr.10 = phi ptr [ %start, %if.then61 ], [ %incdec.ptr56, %for.body55 ]
  %11 = load ptr, ptr @limit, align 4
  %cmp64 = icmp eq ptr %out.addr.10, %11
  %dec68 = add nsw i32 %i50.0, -1
  br i1 %cmp64, label %cleanup69, label %for.cond52

cleanup69:
  %out.addr.11 = phi ptr [ %out.addr.9, %for.cond52 ], [ %out.addr.10, %if.end63 ]
  ret ptr %out.addr.11
}

declare void @flush(ptr)
