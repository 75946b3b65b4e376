; A ring buffer's state lies behind one literal.
@head = internal global i8 0
@tail = internal global i8 0
@dropped = global i32 0
@ring = global [64 x i8] zeroinitializer

define void @put(i8 %byte) minsize {
  %head = load volatile i8, ptr @head
  %tail = load volatile i8, ptr @tail
  %sum = add i8 %head, 1
  %next = and i8 %sum, 63
  %full = icmp eq i8 %next, %tail
  br i1 %full, label %drop, label %keep
drop:
  %count = load i32, ptr @dropped
  %more = add i32 %count, 1
  store i32 %more, ptr @dropped
  ret void
keep:
  %index = zext i8 %head to i32
  %slot = getelementptr inbounds i8, ptr @ring, i32 %index
  store i8 %byte, ptr %slot
  store volatile i8 %next, ptr @head
  ret void
}
