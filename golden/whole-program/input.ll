; export: main
; A program with a private recursive function.

@greeting = private unnamed_addr constant [17 x i8] c"primes below 30:\00"

declare i32 @puts(ptr)
declare i32 @putchar(i32)

define internal void @print_number(i32 %number) {
entry:
  %tens = udiv i32 %number, 10
  %has_tens = icmp ne i32 %tens, 0
  br i1 %has_tens, label %leading, label %last
leading:
  call void @print_number(i32 %tens)
  br label %last
last:
  %ones = urem i32 %number, 10
  %digit = add i32 %ones, 48
  call i32 @putchar(i32 %digit)
  ret void
}

define i32 @main() {
entry:
  call i32 @puts(ptr @greeting)
  br label %candidate
candidate:
  %number = phi i32 [ 2, %entry ], [ %next_number, %next ]
  br label %trial
trial:
  %divisor = phi i32 [ 2, %candidate ], [ %next_divisor, %trial ]
  %next_divisor = add i32 %divisor, 1
  %remainder = urem i32 %number, %divisor
  %divides = icmp eq i32 %remainder, 0
  br i1 %divides, label %judge, label %trial
judge:
  %is_prime = icmp eq i32 %divisor, %number
  br i1 %is_prime, label %show, label %next
show:
  call i32 @putchar(i32 32)
  call void @print_number(i32 %number)
  br label %next
next:
  %next_number = add i32 %number, 1
  %is_done = icmp eq i32 %next_number, 30
  br i1 %is_done, label %done, label %candidate
done:
  call i32 @putchar(i32 10)
  ret i32 0
}
