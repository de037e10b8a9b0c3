; What is particular to CPython 3.12 and later. An object whose count is negative in 32 bits is immortal. An int's tag
; is its number of digits times 8, plus 0 if it is positive, 1 if it is zero and 2 if it is negative.

define void @retain(ptr %object) {
  %count = load i32, ptr %object, !tbaa $count
  %is_mortal = icmp sge i32 %count, 0
  %step = zext i1 %is_mortal to i32
  %more = add i32 %count, %step
  store i32 %more, ptr %object, !tbaa $count
  ret void
}

; Whether that was the last count.
define i1 @count_down(ptr %object) {
  %count = load i32, ptr %object, !tbaa $count
  %is_mortal = icmp sge i32 %count, 0
  %step = zext i1 %is_mortal to i32
  %fewer = sub i32 %count, %step
  store i32 %fewer, ptr %object, !tbaa $count
  %is_dead = icmp eq i32 %fewer, 0
  ret i1 %is_dead
}

define i1 @is_unshared(ptr %object) {
  %count = load i32, ptr %object, !tbaa $count
  %is_one = icmp eq i32 %count, 1
  ret i1 %is_one
}

define i64 @signed_digits(ptr %int) {
  %field = getelementptr i8, ptr %int, i64 $int_size
  %tag = load i64, ptr %field, !tbaa $box
  %count = lshr i64 %tag, 3
  %code = and i64 %tag, 3
  %sign = sub i64 1, %code
  %digits = mul i64 %count, %sign
  ret i64 %digits
}

define void @set_signed_digits(ptr %int, i64 %digits) {
  %count = call i64 @llvm.abs.i64(i64 %digits, i1 false)
  %sign = call i64 @llvm.scmp.i64.i64(i64 %digits, i64 0)
  %code = sub i64 1, %sign
  %shifted = shl i64 %count, 3
  %tag = or i64 %shifted, %code
  %field = getelementptr i8, ptr %int, i64 $int_size
  store i64 %tag, ptr %field, !tbaa $box
  ret void
}
