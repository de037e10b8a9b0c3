; Unsafe. Each gives the place that a base and an offset stand for (see `heap.offsets`), or null to fall back.

; `%kind` is the first letter of the field's descriptor, with L for an array. The table has each type's, with the slots' offsets.
define ptr @field_place(ptr %object, i64 %offset, i64 %kind) {
  %is_null = icmp eq ptr %object, @none
  br i1 %is_null, label %none, label %find
find:
  %type = call ptr @type_of(ptr %object)
  %key = ptrtoint ptr @places_name to i64
  %recalled = call i64 @recall(ptr %type, i64 %key)
  %is_new = icmp eq i64 %recalled, 0
  br i1 %is_new, label %none, label %check
check:
  %places = inttoptr i64 %recalled to ptr
  %count = call i64 @length_of(ptr %places)
  %relative = sub i64 %offset, $unsafe_field_base
  %index = lshr i64 %relative, $unsafe_field_shift
  %is_field = icmp ult i64 %index, %count
  br i1 %is_field, label %read, label %none
read:
  %words = call ptr @items_of(ptr %places)
  %word = call i64 @word_at(ptr %words, i64 %index)
  %its_kind = and i64 %word, 255
  %is_right = icmp eq i64 %its_kind, %kind
  br i1 %is_right, label %found, label %none
found:
  %slot = lshr i64 %word, 8
  %place = getelementptr i8, ptr %object, i64 %slot
  ret ptr %place
none:
  ret ptr null
}

define ptr @reference_place(i64 %base, i64 %offset) {
  %object = inttoptr i64 %base to ptr
  %size = call i64 @element_size(ptr %object)
  %is_array = icmp eq i64 %size, 0
  br i1 %is_array, label %array, label %field
array:
  %element = call ptr @element_place(ptr %object, i64 %offset, i64 $unsafe_reference_size, i64 $unsafe_reference_size)
  ret ptr %element
field:
  %place = call ptr @field_place(ptr %object, i64 %offset, i64 $reference_letter)
  ret ptr %place
}

define ptr @element_place(ptr %array, i64 %offset, i64 %element_size, i64 %width) {
  %data = call ptr @data_of(ptr %array)
  %length = call i64 @length_of(ptr %data)
  %bytes = mul i64 %length, %element_size
  %relative = sub i64 %offset, $unsafe_array_base
  %last = sub i64 %bytes, %width
  %is_after_start = icmp sge i64 %relative, 0
  %is_before_end = icmp sle i64 %relative, %last
  %is_inside = and i1 %is_after_start, %is_before_end
  %items = call ptr @items_of(ptr %data)
  %element = getelementptr i8, ptr %items, i64 %relative
  %place = select i1 %is_inside, ptr %element, ptr null
  ret ptr %place
}

; Memory that holds the number itself: in an array of primitives, or at an address.
define ptr @raw_place(i64 %base, i64 %offset, i64 %width) {
  %object = inttoptr i64 %base to ptr
  %is_address = icmp eq ptr %object, @none
  br i1 %is_address, label %address, label %test
address:
  %pointer = inttoptr i64 %offset to ptr
  ret ptr %pointer
test:
  %size = call i64 @element_size(ptr %object)
  %is_primitive = icmp sgt i64 %size, 0
  br i1 %is_primitive, label %array, label %none
array:
  %place = call ptr @element_place(ptr %object, i64 %offset, i64 %size, i64 %width)
  ret ptr %place
none:
  ret ptr null
}

define {i64, i64} @unsafe_copy($parameters) {
  %target = call i64 @argument(ptr %frame, i64 3)
  %target_offset = call i64 @argument(ptr %frame, i64 4)
  %bytes = call i64 @argument(ptr %frame, i64 5)
  %from = call ptr @raw_place(i64 %second, i64 %third, i64 %bytes)
  %to = call ptr @raw_place(i64 %target, i64 %target_offset, i64 %bytes)
  %lacks_source = icmp eq ptr %from, null
  %lacks_target = icmp eq ptr %to, null
  %is_unknown = or i1 %lacks_source, %lacks_target
  br i1 %is_unknown, label %slow, label %copy
copy:
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %bytes, i1 false)
  ret {i64, i64} zeroinitializer
slow:
  $fall_back
}

define {i64, i64} @unsafe_get_L($parameters) {
  %place = call ptr @reference_place(i64 %second, i64 %third)
  %is_unknown = icmp eq ptr %place, null
  br i1 %is_unknown, label %slow, label %read
read:
  %object = load ptr, ptr %place
  %outcome = call {i64, i64} @returning_borrowed(ptr %object)
  ret {i64, i64} %outcome
slow:
  $fall_back
}

define {i64, i64} @unsafe_put_L($parameters) {
  %place = call ptr @reference_place(i64 %second, i64 %third)
  %is_unknown = icmp eq ptr %place, null
  br i1 %is_unknown, label %slow, label %write
write:
  %object = call ptr @reference_argument(ptr %frame, i64 3)
  call void @keep_in_field(ptr %place, ptr %object)
  ret {i64, i64} zeroinitializer
slow:
  $fall_back
}

define {i64, i64} @unsafe_swap_L($parameters) {
  %place = call ptr @reference_place(i64 %second, i64 %third)
  %is_unknown = icmp eq ptr %place, null
  br i1 %is_unknown, label %slow, label %compare
compare:
  %found = load ptr, ptr %place
  %expected = call ptr @reference_argument(ptr %frame, i64 3)
  %is_same = icmp eq ptr %found, %expected
  br i1 %is_same, label %write, label %differs
write:
  %object = call ptr @reference_argument(ptr %frame, i64 4)
  call void @keep_in_field(ptr %place, ptr %object)
  ret {i64, i64} {i64 1, i64 0}
differs:
  ret {i64, i64} zeroinitializer
slow:
  $fall_back
}
