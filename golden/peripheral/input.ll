; Volatile accesses to neighbouring registers, and a polling loop.
define void @uart_send(i8 zeroext %byte) {
entry:
  %control = load volatile i32, ptr inttoptr (i32 1073759244 to ptr)
  %enabled = or i32 %control, 8
  store volatile i32 %enabled, ptr inttoptr (i32 1073759244 to ptr)
  br label %poll
poll:
  %status = load volatile i32, ptr inttoptr (i32 1073759232 to ptr)
  %room = and i32 %status, 128
  %is_full = icmp eq i32 %room, 0
  br i1 %is_full, label %poll, label %send
send:
  %word = zext i8 %byte to i32
  store volatile i32 %word, ptr inttoptr (i32 1073759236 to ptr)
  ret void
}
