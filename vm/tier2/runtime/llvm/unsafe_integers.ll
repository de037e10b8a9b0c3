; Unsafe's accessors for one integer type. This text is repeated for each.

define {i64, i64} @unsafe_get_$letter($parameters) {
  %raw = call ptr @raw_place(i64 %second, i64 %third, i64 $width)
  %is_raw = icmp ne ptr %raw, null
  br i1 %is_raw, label %memory, label %find_field
memory:
  %bits = load $type, ptr %raw, align 1
  %word = $widen $type %bits to i64
  %from_memory = call {i64, i64} @returning(i64 %word)
  ret {i64, i64} %from_memory
find_field:
  %object = inttoptr i64 %second to ptr
  %place = call ptr @field_place(ptr %object, i64 %third, i64 $kind)
  %is_unknown = icmp eq ptr %place, null
  br i1 %is_unknown, label %slow, label %field
field:
  %value = call i64 @load_integer(ptr %place)
  %from_field = call {i64, i64} @returning(i64 %value)
  ret {i64, i64} %from_field
slow:
  $fall_back
}

define {i64, i64} @unsafe_put_$letter($parameters) {
  %value = call i64 @argument(ptr %frame, i64 3)
  %raw = call ptr @raw_place(i64 %second, i64 %third, i64 $width)
  %is_raw = icmp ne ptr %raw, null
  br i1 %is_raw, label %memory, label %find_field
memory:
  %bits = $narrow i64 %value to $type
  store $type %bits, ptr %raw, align 1
  ret {i64, i64} zeroinitializer
find_field:
  %object = inttoptr i64 %second to ptr
  %place = call ptr @field_place(ptr %object, i64 %third, i64 $kind)
  %is_unknown = icmp eq ptr %place, null
  br i1 %is_unknown, label %slow, label %field
field:
  %is_stored = call i1 @store_integer(ptr %place, i64 %value)
  br i1 %is_stored, label %done, label %slow
done:
  ret {i64, i64} zeroinitializer
slow:
  $fall_back
}

define {i64, i64} @unsafe_swap_$letter($parameters) {
  %object = inttoptr i64 %second to ptr
  %place = call ptr @field_place(ptr %object, i64 %third, i64 $kind)
  %is_unknown = icmp eq ptr %place, null
  br i1 %is_unknown, label %slow, label %compare
compare:
  %found = call i64 @load_integer(ptr %place)
  %expected = call i64 @argument(ptr %frame, i64 3)
  %is_same = icmp eq i64 %found, %expected
  br i1 %is_same, label %write, label %differs
write:
  %value = call i64 @argument(ptr %frame, i64 4)
  %is_stored = call i1 @store_integer(ptr %place, i64 %value)
  br i1 %is_stored, label %done, label %slow
done:
  ret {i64, i64} {i64 1, i64 0}
differs:
  ret {i64, i64} zeroinitializer
slow:
  $fall_back
}
