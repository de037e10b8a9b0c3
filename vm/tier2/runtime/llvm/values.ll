; References and boxed numbers. A field holds a Python int, or a Python float.

define void @release(ptr %object) {
  %is_dead = call i1 @count_down(ptr %object)
  br i1 %is_dead, label %free, label %done
free:
  call void @dispose(ptr %object, i64 $deepest_disposal)
  br label %done
done:
  ret void
}

; An object whose type is marked as plain has only slots, and no finalizer. Python frees all others, and long chains.
define void @dispose(ptr %object, i64 %depth) noinline {
start:
  %type = call ptr @type_of(ptr %object)
  %flags_field = getelementptr i8, ptr %type, i64 $type_flags
  %flags = load i64, ptr %flags_field
  %mark = and i64 %flags, $plain_type
  %is_plain = icmp ne i64 %mark, 0
  %is_shallow = icmp ne i64 %depth, 0
  %is_simple = and i1 %is_plain, %is_shallow
  br i1 %is_simple, label %untrack, label %general
general:
  call void @_Py_Dealloc(ptr %object)
  ret void
untrack:
  call void @PyObject_GC_UnTrack(ptr %object)
  %size_field = getelementptr i8, ptr %type, i64 $type_instance_size
  %size = load i64, ptr %size_field
  %deeper = sub i64 %depth, 1
  br label %clear
clear:
  %offset = phi i64 [$object_header, %untrack], [%next, %advance]
  %slot = getelementptr i8, ptr %object, i64 %offset
  %held = load ptr, ptr %slot
  %is_unset = icmp eq ptr %held, null
  br i1 %is_unset, label %advance, label %let_go
let_go:
  %is_dead = call i1 @count_down(ptr %held)
  br i1 %is_dead, label %descend, label %advance
descend:
  call void @dispose(ptr %held, i64 %deeper)
  br label %advance
advance:
  %next = add i64 %offset, 8
  %is_last = icmp eq i64 %next, %size
  br i1 %is_last, label %free, label %clear
free:
  call void @PyObject_GC_Del(ptr %object)
  call void @release(ptr %type)
  ret void
}

; A slot of a frame owns an object, or is null.
define void @drop(ptr %slot) {
  %held = load ptr, ptr %slot, !tbaa $frame
  %is_empty = icmp eq ptr %held, null
  br i1 %is_empty, label %done, label %full
full:
  store ptr null, ptr %slot, !tbaa $frame
  call void @release(ptr %held)
  br label %done
done:
  ret void
}

define void @drop_all(ptr %first, ptr %end) {
start:
  br label %test
test:
  %slot = phi ptr [%first, %start], [%next, %body]
  %is_done = icmp uge ptr %slot, %end
  br i1 %is_done, label %done, label %body
body:
  call void @drop(ptr %slot)
  %next = getelementptr ptr, ptr %slot, i64 1
  br label %test
done:
  ret void
}

; The routines named `give` take over the caller's reference, and those named `keep` make one of their own.
define void @give_to_slot(ptr %slot, ptr %object) {
  %former = load ptr, ptr %slot, !tbaa $frame
  store ptr %object, ptr %slot, !tbaa $frame
  %was_empty = icmp eq ptr %former, null
  br i1 %was_empty, label %done, label %full
full:
  call void @release(ptr %former)
  br label %done
done:
  ret void
}

define void @keep_in_slot(ptr %slot, ptr %object) {
  call void @retain(ptr %object)
  call void @give_to_slot(ptr %slot, ptr %object)
  ret void
}

define void @give_to_field(ptr %field, ptr %object) {
  %former = load ptr, ptr %field, !tbaa $reference
  store ptr %object, ptr %field, !tbaa $reference
  call void @release(ptr %former)
  ret void
}

define void @keep_in_field(ptr %field, ptr %object) {
  call void @retain(ptr %object)
  call void @give_to_field(ptr %field, ptr %object)
  ret void
}

define i64 @load_integer(ptr %field) {
  %int = load ptr, ptr %field, !tbaa $number
  %digits = call i64 @signed_digits(ptr %int)
  %shifted = add i64 %digits, 1
  %is_short = icmp ult i64 %shifted, 3
  br i1 %is_short, label %short, label %wide, !prof $likely
short:
  %first = getelementptr i8, ptr %int, i64 $int_digits
  %digit = load i32, ptr %first, !tbaa $box
  %magnitude = zext i32 %digit to i64
  %value = mul i64 %magnitude, %digits
  ret i64 %value
wide:
  %wide_value = call i64 @unbox_wide(ptr %int, i64 %digits)
  ret i64 %wide_value
}

define i64 @unbox_wide(ptr %int, i64 %digits) noinline memory(argmem: read) willreturn {
start:
  %count = call i64 @llvm.abs.i64(i64 %digits, i1 false)
  %first = getelementptr i8, ptr %int, i64 $int_digits
  br label %next
next:
  %remaining = phi i64 [%count, %start], [%index, %next]
  %above = phi i64 [0, %start], [%magnitude, %next]
  %index = sub i64 %remaining, 1
  %place = getelementptr i32, ptr %first, i64 %index
  %digit = load i32, ptr %place
  %low = zext i32 %digit to i64
  %high = shl i64 %above, $digit_bits
  %magnitude = or i64 %high, %low
  %is_last = icmp eq i64 %index, 0
  br i1 %is_last, label %done, label %next
done:
  %negated = sub i64 0, %magnitude
  %is_negative = icmp slt i64 %digits, 0
  %value = select i1 %is_negative, i64 %negated, i64 %magnitude
  ret i64 %value
}

; A box that only this field refers to is overwritten in place. False if there is no memory for a new one.
define i1 @store_integer(ptr %field, i64 %value) {
  %int = load ptr, ptr %field, !tbaa $number
  %is_own = call i1 @is_unshared(ptr %int)
  %magnitude = call i64 @llvm.abs.i64(i64 %value, i1 false)
  %is_short = icmp ule i64 %magnitude, $digit_mask
  %is_simple = and i1 %is_own, %is_short
  br i1 %is_simple, label %overwrite, label %general, !prof $likely
overwrite:
  %sign = call i64 @llvm.scmp.i64.i64(i64 %value, i64 0)
  call void @set_signed_digits(ptr %int, i64 %sign)
  %digit = trunc i64 %magnitude to i32
  %first = getelementptr i8, ptr %int, i64 $int_digits
  store i32 %digit, ptr %first, !tbaa $box
  ret i1 true
general:
  %is_stored = call i1 @store_any_integer(ptr %field, i64 %value)
  ret i1 %is_stored
}

define i1 @store_any_integer(ptr %field, i64 %value) noinline {
start:
  %int = load ptr, ptr %field
  %is_own = call i1 @is_unshared(ptr %int)
  br i1 %is_own, label %measure, label %replace
measure:
  %magnitude = call i64 @llvm.abs.i64(i64 %value, i1 false)
  %needs_three = icmp ugt i64 %magnitude, $two_digit_mask
  %needed = select i1 %needs_three, i64 3, i64 2
  %digits = call i64 @signed_digits(ptr %int)
  %capacity = call i64 @llvm.abs.i64(i64 %digits, i1 false)
  %fits = icmp ule i64 %needed, %capacity
  br i1 %fits, label %resize, label %replace
resize:
  %sign = call i64 @llvm.scmp.i64.i64(i64 %value, i64 0)
  %new_digits = mul i64 %needed, %sign
  call void @set_signed_digits(ptr %int, i64 %new_digits)
  %first = getelementptr i8, ptr %int, i64 $int_digits
  br label %write
write:
  %place = phi ptr [%first, %resize], [%following, %write]
  %rest = phi i64 [%magnitude, %resize], [%higher, %write]
  %low = trunc i64 %rest to i32
  %digit = and i32 %low, $digit_mask
  store i32 %digit, ptr %place
  %following = getelementptr i32, ptr %place, i64 1
  %higher = lshr i64 %rest, $digit_bits
  %is_written = icmp eq i64 %higher, 0
  br i1 %is_written, label %done, label %write
replace:
  %box = call ptr @PyLong_FromLongLong(i64 %value)
  %is_stored = call i1 @give_box(ptr %field, ptr %box)
  ret i1 %is_stored
done:
  ret i1 true
}

define i1 @give_box(ptr %field, ptr %box) {
  %is_made = call i1 @was_allocated(ptr %box)
  br i1 %is_made, label %store, label %done
store:
  %former = load ptr, ptr %field
  store ptr %box, ptr %field
  call void @release(ptr %former)
  br label %done
done:
  ret i1 %is_made
}

; If not, Python's error is cleared: the caller does without, or has Python fail again where that can be thrown.
define i1 @was_allocated(ptr %object) {
  %is_made = icmp ne ptr %object, null
  br i1 %is_made, label %done, label %failed, !prof $likely
failed:
  call void @PyErr_Clear()
  br label %done
done:
  ret i1 %is_made
}

define i1 @try_append(ptr %list, ptr %item) {
  %status = call i32 @PyList_Append(ptr %list, ptr %item)
  %is_added = icmp eq i32 %status, 0
  br i1 %is_added, label %done, label %failed, !prof $likely
failed:
  call void @PyErr_Clear()
  br label %done
done:
  ret i1 %is_added
}

; Python holds a float as a double. The processor's conversions would make a signalling NaN quiet.
define double @float_as_double(float %value) {
  %is_nan = fcmp uno float %value, 0.0
  br i1 %is_nan, label %nan, label %number, !prof $unlikely
number:
  %wide = fpext float %value to double
  ret double %wide
nan:
  %bits = bitcast float %value to i32
  %signed = sext i32 %bits to i64
  %placed = shl i64 %signed, 29
  %wide_bits = or i64 %placed, u0x7FF0000000000000
  %wide_nan = bitcast i64 %wide_bits to double
  ret double %wide_nan
}

define float @float_from_double(double %wide) {
  %is_nan = fcmp uno double %wide, 0.0
  br i1 %is_nan, label %nan, label %number, !prof $unlikely
number:
  %value = fptrunc double %wide to float
  ret float %value
nan:
  %wide_bits = bitcast double %wide to i64
  %low = lshr i64 %wide_bits, 29
  %high = lshr i64 %wide_bits, 32
  %magnitude = and i64 %low, u0x7FFFFFFF
  %sign = and i64 %high, u0x80000000
  %both = or i64 %sign, %magnitude
  %bits = trunc i64 %both to i32
  %narrow_nan = bitcast i32 %bits to float
  ret float %narrow_nan
}

define double @load_float(ptr %field) {
  %box = load ptr, ptr %field, !tbaa $number
  %place = getelementptr i8, ptr %box, i64 $float_value
  %value = load double, ptr %place, !tbaa $float
  ret double %value
}

define i1 @store_float(ptr %field, double %value) {
  %box = load ptr, ptr %field, !tbaa $number
  %is_own = call i1 @is_unshared(ptr %box)
  br i1 %is_own, label %overwrite, label %replace, !prof $likely
overwrite:
  %place = getelementptr i8, ptr %box, i64 $float_value
  store double %value, ptr %place, !tbaa $float
  ret i1 true
replace:
  %is_stored = call i1 @replace_float(ptr %field, double %value)
  ret i1 %is_stored
}

define i1 @replace_float(ptr %field, double %value) noinline {
  %box = call ptr @PyFloat_FromDouble(double %value)
  %is_stored = call i1 @give_box(ptr %field, ptr %box)
  ret i1 %is_stored
}

; Values cross calls as words. Their kind is J for every integer, D for both floating types, A or V.
; With no memory for the box, this gives null and leaves Python's error set.
define ptr @box(i64 %word, i64 %kind) {
  switch i64 %kind, label %reference [i64 $kind_J, label %integer  i64 $kind_D, label %float  i64 $kind_V, label %void]
integer:
  %int = call ptr @PyLong_FromLongLong(i64 %word)
  ret ptr %int
float:
  %value = bitcast i64 %word to double
  %boxed = call ptr @PyFloat_FromDouble(double %value)
  ret ptr %boxed
void:
  call void @retain(ptr @none)
  ret ptr @none
reference:
  %object = inttoptr i64 %word to ptr
  call void @retain(ptr %object)
  ret ptr %object
}

; A reference comes back borrowed.
define i64 @unbox(ptr %object, i64 %kind) {
  switch i64 %kind, label %reference [i64 $kind_J, label %integer  i64 $kind_D, label %float]
integer:
  %int = call i64 @PyLong_AsUnsignedLongLongMask(ptr %object)
  ret i64 %int
float:
  %value = call double @PyFloat_AsDouble(ptr %object)
  %bits = bitcast double %value to i64
  ret i64 %bits
reference:
  %word = ptrtoint ptr %object to i64
  ret i64 %word
}

; Pop the last item of a list. A reference comes back owned.
define i64 @take(ptr %list, i64 %kind) noinline {
  %size = getelementptr i8, ptr %list, i64 $sequence_size
  %length = load i64, ptr %size
  %last = sub i64 %length, 1
  store i64 %last, ptr %size
  %items = call ptr @items_of(ptr %list)
  %place = getelementptr ptr, ptr %items, i64 %last
  %item = load ptr, ptr %place
  %word = call i64 @unbox_owned(ptr %item, i64 %kind)
  ret i64 %word
}

define i64 @unbox_owned(ptr %object, i64 %kind) {
  %word = call i64 @unbox(ptr %object, i64 %kind)
  %is_reference = icmp eq i64 %kind, $kind_A
  br i1 %is_reference, label %done, label %number
number:
  call void @release(ptr %object)
  br label %done
done:
  ret i64 %word
}

define ptr @items_of(ptr %sequence) {
  %field = getelementptr i8, ptr %sequence, i64 $sequence_items
  %items = load ptr, ptr %field, !tbaa $shape
  ret ptr %items
}

define i64 @length_of(ptr %sequence) {
  %field = getelementptr i8, ptr %sequence, i64 $sequence_size
  %length = load i64, ptr %field, !tbaa $shape
  ret i64 %length
}

define ptr @type_of(ptr %object) {
  %field = getelementptr i8, ptr %object, i64 $object_type
  %type = load ptr, ptr %field, !tbaa $shape
  ret ptr %type
}

; Null until the object is first hashed or locked.
define ptr @header_of(ptr %object) {
  %field = getelementptr i8, ptr %object, i64 $object_header
  %header = load ptr, ptr %field
  ret ptr %header
}

; The list or `array.array` of a Java array.
define ptr @data_of(ptr %array) {
  %field = getelementptr i8, ptr %array, i64 $array_data
  %data = load ptr, ptr %field
  ret ptr %data
}

define i64 @word_at(ptr %words, i64 %index) {
  %place = getelementptr i64, ptr %words, i64 %index
  %word = load i64, ptr %place
  ret i64 %word
}

define ptr @pointer_at(ptr %words, i64 %index) {
  %place = getelementptr ptr, ptr %words, i64 %index
  %pointer = load ptr, ptr %place
  ret ptr %pointer
}
