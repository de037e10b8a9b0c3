; What is particular to CPython 3.11: every object is counted, and an int has a signed number of digits.

define void @retain(ptr %object) {
  %count = load i64, ptr %object, !tbaa $count
  %more = add i64 %count, 1
  store i64 %more, ptr %object, !tbaa $count
  ret void
}

; Whether that was the last count.
define i1 @count_down(ptr %object) {
  %count = load i64, ptr %object, !tbaa $count
  %fewer = sub i64 %count, 1
  store i64 %fewer, ptr %object, !tbaa $count
  %is_dead = icmp eq i64 %fewer, 0
  ret i1 %is_dead
}

define i1 @is_unshared(ptr %object) {
  %count = load i64, ptr %object, !tbaa $count
  %is_one = icmp eq i64 %count, 1
  ret i1 %is_one
}

define i64 @signed_digits(ptr %int) {
  %field = getelementptr i8, ptr %int, i64 $int_size
  %digits = load i64, ptr %field, !tbaa $box
  ret i64 %digits
}

define void @set_signed_digits(ptr %int, i64 %digits) {
  %field = getelementptr i8, ptr %int, i64 $int_size
  store i64 %digits, ptr %field, !tbaa $box
  ret void
}
