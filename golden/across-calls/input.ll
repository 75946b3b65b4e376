; @verbose is never set and @port is always 2, so tracing goes; @wait is inlined, and @send is not.
; export: main
@verbose = global i1 false
@registers = constant [3 x ptr] [ptr inttoptr (i32 1073758208 to ptr), ptr inttoptr (i32 1073759232 to ptr),
  ptr inttoptr (i32 1073760256 to ptr)]

declare void @trace(i32)

define void @wait(ptr %device) minsize {
entry:
  br label %poll
poll:
  %status = load volatile i32, ptr %device
  %busy = icmp slt i32 %status, 0
  br i1 %busy, label %poll, label %done
done:
  ret void
}

define i32 @send(i32 %port, i32 %byte) minsize {
  %loud = load i1, ptr @verbose
  br i1 %loud, label %tell, label %write
tell:
  call void @trace(i32 %byte)
  br label %write
write:
  %entry = getelementptr inbounds ptr, ptr @registers, i32 %port
  %device = load ptr, ptr %entry
  call void @wait(ptr %device)
  %data = getelementptr i8, ptr %device, i32 4
  store volatile i32 %byte, ptr %data
  ret i32 0
}

define i32 @main() minsize {
  call i32 @send(i32 2, i32 111)
  call i32 @send(i32 2, i32 107)
  %status = call i32 @send(i32 2, i32 10)
  ret i32 %status
}
