; Identical functions, a family that differs in constants, and two list pushes that align.

@.str = private unnamed_addr constant [8 x i8] c"timeout\00", align 1
@.str.1 = private unnamed_addr constant [5 x i8] c"full\00", align 1
@serial = external global i32, align 4
@.str.2 = private unnamed_addr constant [7 x i8] c"pushed\00", align 1

define i32 @sum(ptr %p, i32 %n) {
entry:
  br label %for.cond

for.cond:
  %s.0 = phi i32 [ 0, %entry ], [ %add, %for.body ]
  %i.0 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i32 %i.0, %n
  br i1 %cmp, label %for.body, label %for.cond.cleanup

for.cond.cleanup:
  ret i32 %s.0

for.body:
  %arrayidx = getelementptr inbounds nuw i32, ptr %p, i32 %i.0
  %0 = load i32, ptr %arrayidx, align 4
  %add = add nsw i32 %0, %s.0
  %inc = add nuw nsw i32 %i.0, 1
  br label %for.cond
}

define i32 @total(ptr %p, i32 %n) {
entry:
  br label %for.cond

for.cond:
  %s.0 = phi i32 [ 0, %entry ], [ %add, %for.body ]
  %i.0 = phi i32 [ 0, %entry ], [ %inc, %for.body ]
  %cmp = icmp slt i32 %i.0, %n
  br i1 %cmp, label %for.body, label %for.cond.cleanup

for.cond.cleanup:
  ret i32 %s.0

for.body:
  %arrayidx = getelementptr inbounds nuw i32, ptr %p, i32 %i.0
  %0 = load i32, ptr %arrayidx, align 4
  %add = add nsw i32 %0, %s.0
  %inc = add nuw nsw i32 %i.0, 1
  br label %for.cond
}

define i32 @wait_receive(ptr %port, i32 %tries) {
entry:
  %arrayidx = getelementptr inbounds nuw i8, ptr %port, i32 4
  br label %while.cond

while.cond:
  %tries.addr.0 = phi i32 [ %tries, %entry ], [ %dec, %while.body ]
  %0 = load volatile i32, ptr %arrayidx, align 4
  %and = and i32 %0, 32
  %tobool.not = icmp eq i32 %and, 0
  br i1 %tobool.not, label %while.body, label %while.end

while.body:
  %dec = add nsw i32 %tries.addr.0, -1
  %cmp = icmp slt i32 %tries.addr.0, 1
  br i1 %cmp, label %if.then, label %while.cond

if.then:
  tail call void @report(ptr nonnull @.str, i32 5)
  br label %return

while.end:
  %arrayidx1 = getelementptr inbounds nuw i8, ptr %port, i32 8
  store volatile i32 32, ptr %arrayidx1, align 4
  %1 = load volatile i32, ptr %port, align 4
  br label %return

return:
  %retval.0 = phi i32 [ -1, %if.then ], [ %1, %while.end ]
  ret i32 %retval.0
}

declare void @report(ptr, i32)

define i32 @wait_send(ptr %port, i32 %tries) {
entry:
  %arrayidx = getelementptr inbounds nuw i8, ptr %port, i32 4
  br label %while.cond

while.cond:
  %tries.addr.0 = phi i32 [ %tries, %entry ], [ %dec, %while.body ]
  %0 = load volatile i32, ptr %arrayidx, align 4
  %and = and i32 %0, 128
  %tobool.not = icmp eq i32 %and, 0
  br i1 %tobool.not, label %while.body, label %while.end

while.body:
  %dec = add nsw i32 %tries.addr.0, -1
  %cmp = icmp slt i32 %tries.addr.0, 1
  br i1 %cmp, label %if.then, label %while.cond

if.then:
  tail call void @report(ptr nonnull @.str, i32 6)
  br label %return

while.end:
  %arrayidx1 = getelementptr inbounds nuw i8, ptr %port, i32 8
  store volatile i32 128, ptr %arrayidx1, align 4
  %1 = load volatile i32, ptr %port, align 4
  br label %return

return:
  %retval.0 = phi i32 [ -1, %if.then ], [ %1, %while.end ]
  ret i32 %retval.0
}

define i32 @wait_idle(ptr %port, i32 %tries) {
entry:
  %arrayidx = getelementptr inbounds nuw i8, ptr %port, i32 4
  br label %while.cond

while.cond:
  %tries.addr.0 = phi i32 [ %tries, %entry ], [ %dec, %while.body ]
  %0 = load volatile i32, ptr %arrayidx, align 4
  %and = and i32 %0, 16
  %tobool.not = icmp eq i32 %and, 0
  br i1 %tobool.not, label %while.body, label %while.end

while.body:
  %dec = add nsw i32 %tries.addr.0, -1
  %cmp = icmp slt i32 %tries.addr.0, 1
  br i1 %cmp, label %if.then, label %while.cond

if.then:
  tail call void @report(ptr nonnull @.str, i32 9)
  br label %return

while.end:
  %arrayidx1 = getelementptr inbounds nuw i8, ptr %port, i32 8
  store volatile i32 16, ptr %arrayidx1, align 4
  %1 = load volatile i32, ptr %port, align 4
  br label %return

return:
  %retval.0 = phi i32 [ -1, %if.then ], [ %1, %while.end ]
  ret i32 %retval.0
}

define ptr @push_float(ptr %head, float %value) {
entry:
  tail call void @lock()
  %call = tail call ptr @allocate(i32 12)
  %tobool.not = icmp eq ptr %call, null
  br i1 %tobool.not, label %if.then, label %if.end

if.then:
  %0 = load i32, ptr @serial, align 4
  tail call void @report(ptr nonnull @.str.1, i32 %0)
  br label %cleanup

if.end:
  store float %value, ptr %call, align 4
  %next = getelementptr inbounds nuw i8, ptr %call, i32 4
  store ptr %head, ptr %next, align 4
  %1 = load i32, ptr @serial, align 4
  %inc = add nsw i32 %1, 1
  store i32 %inc, ptr @serial, align 4
  tail call void @report(ptr nonnull @.str.2, i32 %inc)
  br label %cleanup

cleanup:
  %retval.0 = phi ptr [ %call, %if.end ], [ %head, %if.then ]
  tail call void @unlock()
  ret ptr %retval.0
}

declare void @lock()

declare ptr @allocate(i32)

declare void @unlock()

define ptr @push_double(ptr %head, double %value) {
entry:
  tail call void @lock()
  %call = tail call ptr @allocate(i32 16)
  %tobool.not = icmp eq ptr %call, null
  br i1 %tobool.not, label %if.then, label %if.end

if.then:
  %0 = load i32, ptr @serial, align 4
  tail call void @report(ptr nonnull @.str.1, i32 %0)
  br label %cleanup

if.end:
  store double %value, ptr %call, align 8
  %next = getelementptr inbounds nuw i8, ptr %call, i32 8
  store ptr %head, ptr %next, align 8
  %1 = load i32, ptr @serial, align 4
  %inc = add nsw i32 %1, 1
  store i32 %inc, ptr @serial, align 4
  tail call void @report(ptr nonnull @.str.2, i32 %inc)
  br label %cleanup

cleanup:
  %retval.0 = phi ptr [ %call, %if.end ], [ %head, %if.then ]
  tail call void @unlock()
  ret ptr %retval.0
}
