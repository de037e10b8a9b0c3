; The code of the links of `allocation.py`. Once the allowance or the memory is used up, Python allocates instead.
define {i64, i64} @new_object($parameters) noinline {
start:
  %allowance = call i64 @load_integer(ptr @allowance)
  %is_spent = icmp slt i64 %allowance, 0
  br i1 %is_spent, label %check_heap, label %allocate, !prof $unlikely
check_heap:
  $fall_back
allocate:
  %own = getelementptr i64, ptr %link, i64 $link_kinds
  %type = call ptr @pointer_at(ptr %own, i64 0)
  %defaults = call ptr @pointer_at(ptr %own, i64 1)
  %values = call ptr @items_of(ptr %defaults)
  %count = call i64 @length_of(ptr %defaults)
  %object = call ptr @object_with(ptr %type, ptr %values, i64 %count)
  %has_failed = icmp eq ptr %object, null
  br i1 %has_failed, label %check_heap, label %done, !prof $unlikely
done:
  %outcome = call {i64, i64} @returning_owned(ptr %object)
  ret {i64, i64} %outcome
}

; A new object with these values in its fields, or null.
define ptr @object_with(ptr %type, ptr %values, i64 %count) {
start:
  %object = call ptr @PyType_GenericAlloc(ptr %type, i64 0)
  %fields = getelementptr i8, ptr %object, i64 $first_field
  %is_made = call i1 @was_allocated(ptr %object)
  br i1 %is_made, label %test, label %done
test:
  %index = phi i64 [0, %start], [%next, %fill]
  %is_filled = icmp eq i64 %index, %count
  br i1 %is_filled, label %done, label %fill
fill:
  %value = call ptr @pointer_at(ptr %values, i64 %index)
  call void @retain(ptr %value)
  %field = getelementptr ptr, ptr %fields, i64 %index
  store ptr %value, ptr %field
  %next = add i64 %index, 1
  br label %test
done:
  ret ptr %object
}

define {i64, i64} @new_array(ptr %link, ptr %frame, i64 %room, i64 %length, i64 %second, i64 %third) noinline {
  %own = getelementptr i64, ptr %link, i64 $link_kinds
  %type = call ptr @pointer_at(ptr %own, i64 1)
  %zero = call ptr @pointer_at(ptr %own, i64 2)
  %element_size = call i64 @word_at(ptr %own, i64 3)
  %bytes = mul i64 %length, %element_size
  %array = call ptr @array_with(ptr %type, ptr %zero, i64 %length, i64 %bytes)
  %has_failed = icmp eq ptr %array, null
  br i1 %has_failed, label %check_heap, label %done, !prof $unlikely
check_heap:
  %checked = call {i64, i64} @call_python(ptr %link, ptr %frame, i64 %room, i64 %length, i64 0, i64 0)
  ret {i64, i64} %checked
done:
  %outcome = call {i64, i64} @returning_owned(ptr %array)
  ret {i64, i64} %outcome
}

; A new array that repeats a sequence, and counts for so many bytes. Null if the allowance or the memory is used up.
define ptr @array_with(ptr %type, ptr %sequence, i64 %times, i64 %bytes) {
  %allowance = call i64 @load_integer(ptr @allowance)
  %left = sub i64 %allowance, %bytes
  %signs = or i64 %left, %times
  %needs_check = icmp slt i64 %signs, 0
  br i1 %needs_check, label %failed, label %debit, !prof $unlikely
debit:
  %is_debited = call i1 @store_integer(ptr @allowance, i64 %left)
  br i1 %is_debited, label %repeat, label %failed
repeat:
  %data = call ptr @PySequence_Repeat(ptr %sequence, i64 %times)
  %has_data = call i1 @was_allocated(ptr %data)
  br i1 %has_data, label %allocate, label %failed
allocate:
  %array = call ptr @PyType_GenericAlloc(ptr %type, i64 0)
  %is_made = call i1 @was_allocated(ptr %array)
  br i1 %is_made, label %wrap, label %discard
discard:
  call void @release(ptr %data)
  br label %failed
failed:
  ret ptr null
wrap:
  %field = getelementptr i8, ptr %array, i64 $array_data
  store ptr %data, ptr %field
  ret ptr %array
}
