; One base serves four device registers, and each stored value is an 8-bit step from the one before.
define void @timer_setup() {
  store volatile i32 633536528, ptr inttoptr (i32 1073820684 to ptr)
  store volatile i32 633536532, ptr inttoptr (i32 1073820676 to ptr)
  store volatile i32 633536561, ptr inttoptr (i32 1073820712 to ptr)
  store volatile i32 633536513, ptr inttoptr (i32 1073820672 to ptr)
  ret void
}
