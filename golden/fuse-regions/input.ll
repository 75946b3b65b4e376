; Arms of one shape whose blocks differ in length, which only CFM-CS pairs; and two switch arms.

@.str = private unnamed_addr constant [5 x i8] c"last\00", align 1
@.str.1 = private unnamed_addr constant [5 x i8] c"more\00", align 1

define void @finish(i32 %last, i32 %size, ptr %count) {
entry:
  %tobool.not = icmp eq i32 %last, 0
  br i1 %tobool.not, label %if.else, label %if.then

if.then:
  tail call void @trace(ptr nonnull @.str, i32 -1, i32 %size)
  tail call void @done()
  br label %if.end

if.else:
  tail call void @trace(ptr nonnull @.str.1, i32 -1, i32 %size)
  br label %if.end

if.end:
  %0 = load i32, ptr %count, align 4
  %inc = add nsw i32 %0, 1
  store i32 %inc, ptr %count, align 4
  ret void
}

declare void @trace(ptr, i32, i32)

declare void @done()

define void @walk(ptr %n) {
entry:
  %0 = load i32, ptr %n, align 4
  switch i32 %0, label %sw.epilog [
    i32 1, label %sw.bb
    i32 7, label %sw.bb10
    i32 9, label %sw.bb30
  ]

sw.bb:
  tail call void @done()
  %left = getelementptr inbounds nuw i8, ptr %n, i32 8
  %1 = load ptr, ptr %left, align 4
  %tobool.not = icmp eq ptr %1, null
  br i1 %tobool.not, label %if.end, label %if.then

if.then:
  tail call void @walk(ptr nonnull %1)
  tail call void @done()
  br label %if.end

if.end:
  %size = getelementptr inbounds nuw i8, ptr %n, i32 4
  %2 = load i32, ptr %size, align 4
  %cmp = icmp sgt i32 %2, 300
  br i1 %cmp, label %if.then2, label %if.end3

if.then2:
  %add.ptr = getelementptr inbounds nuw i8, ptr %n, i32 16
  tail call void @walk(ptr nonnull %add.ptr)
  br label %if.end3

if.end3:
  %right = getelementptr inbounds nuw i8, ptr %n, i32 12
  %3 = load ptr, ptr %right, align 4
  %tobool4.not = icmp eq ptr %3, null
  br i1 %tobool4.not, label %sw.epilog, label %land.lhs.true

land.lhs.true:
  %4 = load i32, ptr %size, align 4
  %call = tail call i32 @ready(i32 %4)
  %tobool6.not = icmp eq i32 %call, 0
  br i1 %tobool6.not, label %sw.epilog, label %if.then7

if.then7:
  %5 = load ptr, ptr %right, align 4
  tail call void @walk(ptr %5)
  br label %sw.epilog

sw.bb10:
  %left11 = getelementptr inbounds nuw i8, ptr %n, i32 8
  %6 = load ptr, ptr %left11, align 4
  %tobool12.not = icmp eq ptr %6, null
  br i1 %tobool12.not, label %if.end15, label %if.then13

if.then13:
  tail call void @walk(ptr nonnull %6)
  br label %if.end15

if.end15:
  %size16 = getelementptr inbounds nuw i8, ptr %n, i32 4
  %7 = load i32, ptr %size16, align 4
  %cmp17 = icmp sgt i32 %7, 300
  br i1 %cmp17, label %if.then18, label %if.end20

if.then18:
  %add.ptr19 = getelementptr inbounds nuw i8, ptr %n, i32 16
  tail call void @walk(ptr nonnull %add.ptr19)
  br label %if.end20

if.end20:
  %right21 = getelementptr inbounds nuw i8, ptr %n, i32 12
  %8 = load ptr, ptr %right21, align 4
  %tobool22.not = icmp eq ptr %8, null
  br i1 %tobool22.not, label %sw.epilog, label %land.lhs.true23

land.lhs.true23:
  %9 = load i32, ptr %size16, align 4
  %call25 = tail call i32 @ready(i32 %9)
  %tobool26.not = icmp eq i32 %call25, 0
  br i1 %tobool26.not, label %sw.epilog, label %if.then27

if.then27:
  %10 = load ptr, ptr %right21, align 4
  tail call void @walk(ptr %10)
  br label %sw.epilog

sw.bb30:
  tail call void @mark(i32 3)
  br label %sw.epilog

sw.epilog:
  %size31 = getelementptr inbounds nuw i8, ptr %n, i32 4
  %11 = load i32, ptr %size31, align 4
  tail call void @mark(i32 %11)
  ret void
}

declare i32 @ready(i32)

declare void @mark(i32)
