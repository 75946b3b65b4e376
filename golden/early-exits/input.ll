; An early exit stays within reach of cbz and of a 16-bit branch, however long the rest, and no constant is spilled.
declare i32 @note(i32)

define i32 @checked(i32 %x, i32 %y, ptr %memory) {
entry:
  %missing = icmp eq i32 %x, 0
  br i1 %missing, label %done, label %present
present:
  %large = icmp ugt i32 %y, 9
  br i1 %large, label %done, label %work
work:
  %mixed0 = xor i32 %x, %y
  %noted0 = call i32 @note(i32 %mixed0)
  store volatile i32 7, ptr %memory
  %mixed1 = mul i32 %noted0, %y
  %noted1 = call i32 @note(i32 %mixed1)
  %mixed2 = add i32 %noted1, %y
  %noted2 = call i32 @note(i32 %mixed2)
  %mixed3 = mul i32 %noted2, %x
  %noted3 = call i32 @note(i32 %mixed3)
  %mixed4 = add i32 %noted3, 59
  %noted4 = call i32 @note(i32 %mixed4)
  %mixed5 = sub i32 %noted4, %y
  %noted5 = call i32 @note(i32 %mixed5)
  %mixed6 = add i32 %noted5, %y
  %noted6 = call i32 @note(i32 %mixed6)
  %mixed7 = add i32 %noted6, %x
  %noted7 = call i32 @note(i32 %mixed7)
  %mixed8 = sub i32 %noted7, %y
  %noted8 = call i32 @note(i32 %mixed8)
  %mixed9 = sub i32 %noted8, 77
  %noted9 = call i32 @note(i32 %mixed9)
  %mixed10 = sub i32 %noted9, 25
  %noted10 = call i32 @note(i32 %mixed10)
  %mixed11 = sub i32 %noted10, %x
  %noted11 = call i32 @note(i32 %mixed11)
  %mixed12 = xor i32 %noted11, %y
  %noted12 = call i32 @note(i32 %mixed12)
  %mixed13 = mul i32 %noted12, %y
  %noted13 = call i32 @note(i32 %mixed13)
  %mixed14 = sub i32 %noted13, %x
  %noted14 = call i32 @note(i32 %mixed14)
  %mixed15 = sub i32 %noted14, 198
  %noted15 = call i32 @note(i32 %mixed15)
  store volatile i32 7, ptr %memory
  %mixed16 = xor i32 %noted15, %x
  %noted16 = call i32 @note(i32 %mixed16)
  %mixed17 = sub i32 %noted16, %x
  %noted17 = call i32 @note(i32 %mixed17)
  %mixed18 = xor i32 %noted17, %x
  %noted18 = call i32 @note(i32 %mixed18)
  %mixed19 = sub i32 %noted18, %y
  %noted19 = call i32 @note(i32 %mixed19)
  %mixed20 = add i32 %noted19, 121
  %noted20 = call i32 @note(i32 %mixed20)
  %mixed21 = sub i32 %noted20, 135
  %noted21 = call i32 @note(i32 %mixed21)
  %mixed22 = mul i32 %noted21, %x
  %noted22 = call i32 @note(i32 %mixed22)
  %mixed23 = xor i32 %noted22, %y
  %noted23 = call i32 @note(i32 %mixed23)
  %mixed24 = add i32 %noted23, %y
  %noted24 = call i32 @note(i32 %mixed24)
  %mixed25 = mul i32 %noted24, %y
  %noted25 = call i32 @note(i32 %mixed25)
  %mixed26 = sub i32 %noted25, 114
  %noted26 = call i32 @note(i32 %mixed26)
  %mixed27 = sub i32 %noted26, 165
  %noted27 = call i32 @note(i32 %mixed27)
  %mixed28 = xor i32 %noted27, %y
  %noted28 = call i32 @note(i32 %mixed28)
  %mixed29 = add i32 %noted28, %y
  %noted29 = call i32 @note(i32 %mixed29)
  %mixed30 = sub i32 %noted29, 198
  %noted30 = call i32 @note(i32 %mixed30)
  store volatile i32 7, ptr %memory
  %mixed31 = xor i32 %noted30, %x
  %noted31 = call i32 @note(i32 %mixed31)
  %mixed32 = xor i32 %noted31, %x
  %noted32 = call i32 @note(i32 %mixed32)
  %mixed33 = add i32 %noted32, %x
  %noted33 = call i32 @note(i32 %mixed33)
  %mixed34 = add i32 %noted33, 76
  %noted34 = call i32 @note(i32 %mixed34)
  %mixed35 = sub i32 %noted34, %x
  %noted35 = call i32 @note(i32 %mixed35)
  %mixed36 = sub i32 %noted35, %y
  %noted36 = call i32 @note(i32 %mixed36)
  %mixed37 = mul i32 %noted36, 161
  %noted37 = call i32 @note(i32 %mixed37)
  %mixed38 = add i32 %noted37, 78
  %noted38 = call i32 @note(i32 %mixed38)
  %mixed39 = xor i32 %noted38, %x
  %noted39 = call i32 @note(i32 %mixed39)
  %mixed40 = xor i32 %noted39, %x
  %noted40 = call i32 @note(i32 %mixed40)
  %mixed41 = xor i32 %noted40, 87
  %noted41 = call i32 @note(i32 %mixed41)
  %mixed42 = add i32 %noted41, %y
  %noted42 = call i32 @note(i32 %mixed42)
  %mixed43 = mul i32 %noted42, %x
  %noted43 = call i32 @note(i32 %mixed43)
  br label %done
done:
  %status = phi i32 [ 22, %entry ], [ 34, %present ], [ %noted43, %work ]
  ret i32 %status
}
