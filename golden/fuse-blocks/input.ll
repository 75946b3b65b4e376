; Arms of different shapes with like blocks inside, which only SEME-fusion pairs.

define void @walk(ptr %n) {
entry:
  %0 = load i32, ptr %n, align 4
  %tobool.not = icmp eq i32 %0, 0
  br i1 %tobool.not, label %if.else, label %if.then

if.then:
  %call = tail call i32 @ready(i32 1)
  %tobool1.not = icmp eq i32 %call, 0
  br i1 %tobool1.not, label %if.end53, label %if.then2

if.then2:
  %size = getelementptr inbounds nuw i8, ptr %n, i32 4
  %1 = load i32, ptr %size, align 4
  %and = and i32 %1, 8
  %tobool3.not = icmp eq i32 %and, 0
  br i1 %tobool3.not, label %if.end, label %if.then4

if.then4:
  %add.ptr = getelementptr inbounds i8, ptr %n, i32 -16
  tail call void @walk(ptr nonnull %add.ptr)
  br label %if.end

if.end:
  %left = getelementptr inbounds nuw i8, ptr %n, i32 8
  %2 = load ptr, ptr %left, align 4
  %tobool5.not = icmp eq ptr %2, null
  br i1 %tobool5.not, label %if.end8, label %if.then6

if.then6:
  tail call void @walk(ptr nonnull %2)
  br label %if.end8

if.end8:
  %3 = load i32, ptr %size, align 4
  %cmp = icmp sgt i32 %3, 300
  br i1 %cmp, label %if.then10, label %if.end12

if.then10:
  %add.ptr11 = getelementptr inbounds nuw i8, ptr %n, i32 16
  tail call void @walk(ptr nonnull %add.ptr11)
  br label %if.end12

if.end12:
  %right = getelementptr inbounds nuw i8, ptr %n, i32 12
  %4 = load ptr, ptr %right, align 4
  %tobool13.not = icmp eq ptr %4, null
  br i1 %tobool13.not, label %if.end53, label %land.lhs.true

land.lhs.true:
  %5 = load i32, ptr %size, align 4
  %call15 = tail call i32 @ready(i32 %5)
  %tobool16.not = icmp eq i32 %call15, 0
  br i1 %tobool16.not, label %if.end53, label %if.then17

if.then17:
  %6 = load ptr, ptr %right, align 4
  tail call void @walk(ptr %6)
  br label %if.end53

if.else:
  %size21 = getelementptr inbounds nuw i8, ptr %n, i32 4
  %7 = load i32, ptr %size21, align 4
  %cmp22 = icmp slt i32 %7, 0
  br i1 %cmp22, label %if.then25, label %lor.lhs.false

lor.lhs.false:
  %call23 = tail call i32 @ready(i32 2)
  %tobool24.not = icmp eq i32 %call23, 0
  br i1 %tobool24.not, label %if.else26, label %if.then25

if.then25:
  tail call void @done()
  br label %if.end53

if.else26:
  %8 = load i32, ptr %size21, align 4
  %and28 = and i32 %8, 8
  %tobool29.not = icmp eq i32 %and28, 0
  br i1 %tobool29.not, label %if.end32, label %if.then30

if.then30:
  %add.ptr31 = getelementptr inbounds i8, ptr %n, i32 -16
  tail call void @walk(ptr nonnull %add.ptr31)
  br label %if.end32

if.end32:
  %left33 = getelementptr inbounds nuw i8, ptr %n, i32 8
  %9 = load ptr, ptr %left33, align 4
  %tobool34.not = icmp eq ptr %9, null
  br i1 %tobool34.not, label %if.end37, label %if.then35

if.then35:
  tail call void @walk(ptr nonnull %9)
  br label %if.end37

if.end37:
  %10 = load i32, ptr %size21, align 4
  %cmp39 = icmp sgt i32 %10, 300
  br i1 %cmp39, label %if.then40, label %if.end42

if.then40:
  %add.ptr41 = getelementptr inbounds nuw i8, ptr %n, i32 16
  tail call void @walk(ptr nonnull %add.ptr41)
  br label %if.end42

if.end42:
  %right43 = getelementptr inbounds nuw i8, ptr %n, i32 12
  %11 = load ptr, ptr %right43, align 4
  %tobool44.not = icmp eq ptr %11, null
  br i1 %tobool44.not, label %if.end53, label %land.lhs.true45

land.lhs.true45:
  %12 = load i32, ptr %size21, align 4
  %call47 = tail call i32 @ready(i32 %12)
  %tobool48.not = icmp eq i32 %call47, 0
  br i1 %tobool48.not, label %if.end53, label %if.then49

if.then49:
  %13 = load ptr, ptr %right43, align 4
  tail call void @walk(ptr %13)
  br label %if.end53

if.end53:
  %size54 = getelementptr inbounds nuw i8, ptr %n, i32 4
  %14 = load i32, ptr %size54, align 4
  tail call void @mark(i32 %14)
  ret void
}

declare i32 @ready(i32)

declare void @done()

declare void @mark(i32)
