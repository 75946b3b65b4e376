; Only one field of @rates is read, and @escapes ends in zeros.
%rate = type { i32, i32, i32 }
@rates = internal constant [4 x %rate] [%rate { i32 9600, i32 833, i32 1 }, %rate { i32 19200, i32 417, i32 1 },
  %rate { i32 57600, i32 139, i32 2 }, %rate { i32 115200, i32 69, i32 2 }]
@escapes = internal constant <{ [14 x i8], [242 x i8] }> <{ [14 x i8] c"0uuuuuuabtnvfr", [242 x i8] zeroinitializer }>

define i32 @divisor(i32 %choice) minsize {
  %field = getelementptr inbounds %rate, ptr @rates, i32 %choice, i32 1
  %value = load i32, ptr %field
  ret i32 %value
}

define i8 @escape(i32 %character) minsize {
  %entry = getelementptr inbounds i8, ptr @escapes, i32 %character
  %value = load i8, ptr %entry
  ret i8 %value
}
