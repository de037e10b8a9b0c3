; The usual cases of the hottest natives, as code for their links. Every other case is left to the link's function.

define {i64, i64} @returning_borrowed(ptr %object) {
  call void @retain(ptr %object)
  %outcome = call {i64, i64} @returning_owned(ptr %object)
  ret {i64, i64} %outcome
}

; One that the object always has, borrowed.
define ptr @attribute(ptr %object, ptr %name) {
  %value = call ptr @PyObject_GetAttr(ptr %object, ptr %name)
  call void @release(ptr %value)
  ret ptr %value
}

define ptr @class_behind(i64 %word) {
  %mirror = inttoptr i64 %word to ptr
  %peer = getelementptr i8, ptr %mirror, i64 $mirror_peer
  %class = load ptr, ptr %peer
  ret ptr %class
}

define {i64, i64} @returning_mirror(ptr %class) {
  %mirror = call ptr @PyObject_GetAttr(ptr %class, ptr @mirror_name)
  %outcome = call {i64, i64} @returning_owned(ptr %mirror)
  ret {i64, i64} %outcome
}

define {i64, i64} @native_get_class($parameters) {
  %object = inttoptr i64 %first to ptr
  %type = call ptr @type_of(ptr %object)
  %key = ptrtoint ptr @mirror_name to i64
  %recalled = call i64 @recall(ptr %type, i64 %key)
  %is_new = icmp eq i64 %recalled, 0
  br i1 %is_new, label %learn, label %known, !prof $unlikely
known:
  %mirror = inttoptr i64 %recalled to ptr
  %outcome = call {i64, i64} @returning_borrowed(ptr %mirror)
  ret {i64, i64} %outcome
learn:
  %class = call ptr @attribute(ptr %type, ptr @class_name)
  %learnt = call {i64, i64} @returning_mirror(ptr %class)
  %word = extractvalue {i64, i64} %learnt, 0
  call void @remember(ptr %type, i64 %key, i64 %word, ptr %class)
  ret {i64, i64} %learnt
}

define {i64, i64} @native_is_instance($parameters) {
  %object = inttoptr i64 %second to ptr
  %class = call ptr @class_behind(i64 %first)
  %fits = call i1 @is_non_null_instance(ptr %object, ptr %class)
  %outcome = call {i64, i64} @returning_truth(i1 %fits)
  ret {i64, i64} %outcome
}

define {i64, i64} @native_is_assignable_from($parameters) {
  %mirror = inttoptr i64 %second to ptr
  %is_null = icmp eq ptr %mirror, @none
  br i1 %is_null, label %slow, label %test
test:
  %class = call ptr @class_behind(i64 %first)
  %other = call ptr @class_behind(i64 %second)
  %supertypes = call ptr @attribute(ptr %other, ptr @all_supertypes_name)
  %contains = call i32 @PySet_Contains(ptr %supertypes, ptr %class)
  %fits = icmp eq i32 %contains, 1
  %outcome = call {i64, i64} @returning_truth(i1 %fits)
  ret {i64, i64} %outcome
slow:
  $fall_back
}

define {i64, i64} @native_get_superclass($parameters) {
  %class = call ptr @class_behind(i64 %first)
  %superclass = call ptr @attribute(ptr %class, ptr @superclass_name)
  %is_interface = call ptr @attribute(ptr %class, ptr @is_interface_name)
  %is_root = icmp eq ptr %superclass, @none
  %is_hidden = icmp eq ptr %is_interface, @truth
  %has_none = or i1 %is_root, %is_hidden
  br i1 %has_none, label %none, label %found
none:
  %null = call {i64, i64} @returning_borrowed(ptr @none)
  ret {i64, i64} %null
found:
  %outcome = call {i64, i64} @returning_mirror(ptr %superclass)
  ret {i64, i64} %outcome
}

define {i64, i64} @native_identity_hash($parameters) {
  %object = inttoptr i64 %first to ptr
  %is_null = icmp eq ptr %object, @none
  br i1 %is_null, label %slow, label %find_header
find_header:
  %header = call ptr @header_for(ptr %object)
  %has_none = icmp eq ptr %header, null
  br i1 %has_none, label %slow, label %read
read:
  %field = getelementptr i8, ptr %header, i64 $header_identity_hash
  %former = call i64 @load_integer(ptr %field)
  %is_unset = icmp eq i64 %former, 0
  br i1 %is_unset, label %choose, label %done
choose:
  %state = call i64 @load_integer(ptr @hash_state)
  %product = mul i64 %state, $hash_multiplier
  %chosen = urem i64 %product, $hash_modulus
  %is_advanced = call i1 @store_integer(ptr @hash_state, i64 %chosen)
  br i1 %is_advanced, label %keep, label %slow
keep:
  %is_kept = call i1 @store_integer(ptr %field, i64 %chosen)
  br i1 %is_kept, label %done, label %slow
done:
  %hash = phi i64 [%former, %read], [%chosen, %keep]
  %outcome = call {i64, i64} @returning(i64 %hash)
  ret {i64, i64} %outcome
slow:
  $fall_back
}

; Python makes the first copy of each class, and so checks that there may be any.
define {i64, i64} @native_clone($parameters) {
  %original = inttoptr i64 %first to ptr
  %type = call ptr @type_of(ptr %original)
  %class = call ptr @type_attribute(ptr %type, ptr @class_name)
  %copier = call ptr @attribute(ptr %class, ptr @copy_name)
  %allowance = call i64 @load_integer(ptr @allowance)
  %is_first = icmp eq ptr %copier, @none
  %is_spent = icmp slt i64 %allowance, 0
  %is_unusual = or i1 %is_first, %is_spent
  br i1 %is_unusual, label %slow, label %sort
sort:
  %size = call i64 @element_size(ptr %original)
  %is_array = icmp sge i64 %size, 0
  br i1 %is_array, label %array, label %object
array:
  %data = call ptr @data_of(ptr %original)
  %length = call i64 @length_of(ptr %data)
  %has_references = icmp eq i64 %size, 0
  %counted = select i1 %has_references, i64 $unsafe_reference_size, i64 %size
  %bytes = mul i64 %length, %counted
  %new_array = call ptr @array_with(ptr %type, ptr %data, i64 1, i64 %bytes)
  br label %test
object:
  %size_field = getelementptr i8, ptr %type, i64 $type_instance_size
  %end = load i64, ptr %size_field
  %field_bytes = sub i64 %end, $first_field
  %count = lshr i64 %field_bytes, 3
  %fields = getelementptr i8, ptr %original, i64 $first_field
  %new_object = call ptr @object_with(ptr %type, ptr %fields, i64 %count)
  br label %test
test:
  %copy = phi ptr [%new_array, %array], [%new_object, %object]
  %has_failed = icmp eq ptr %copy, null
  br i1 %has_failed, label %slow, label %done
done:
  %outcome = call {i64, i64} @returning_owned(ptr %copy)
  ret {i64, i64} %outcome
slow:
  $fall_back
}

; What a Reference refers to, borrowed. Null during a collection (see `heap.references`).
define ptr @referent_of(i64 %word) {
  %reference = inttoptr i64 %word to ptr
  %weakened = call ptr @attribute(ptr %reference, ptr @peer_name)
  %held = call ptr @attribute(ptr %reference, ptr @referent_name)
  %is_strong = icmp eq ptr %weakened, @none
  %referent = select i1 %is_strong, ptr %held, ptr null
  ret ptr %referent
}

define {i64, i64} @native_reference_get($parameters) {
  %referent = call ptr @referent_of(i64 %first)
  %is_unknown = icmp eq ptr %referent, null
  br i1 %is_unknown, label %slow, label %done
done:
  %outcome = call {i64, i64} @returning_borrowed(ptr %referent)
  ret {i64, i64} %outcome
slow:
  $fall_back
}

define {i64, i64} @native_refers_to($parameters) {
  %referent = call ptr @referent_of(i64 %first)
  %is_unknown = icmp eq ptr %referent, null
  br i1 %is_unknown, label %slow, label %done
done:
  %candidate = inttoptr i64 %second to ptr
  %is_same = icmp eq ptr %referent, %candidate
  %outcome = call {i64, i64} @returning_truth(i1 %is_same)
  ret {i64, i64} %outcome
slow:
  $fall_back
}

define {i64, i64} @native_current_thread($parameters) {
  %ident = call ptr @own_ident()
  %is_unknown = icmp eq ptr %ident, null
  br i1 %is_unknown, label %slow, label %find
find:
  %thread = call ptr @PyDict_GetItem(ptr @running_threads, ptr %ident)
  %has_left = icmp eq ptr %thread, null
  br i1 %has_left, label %slow, label %read
read:
  %object = call ptr @PyObject_GetAttr(ptr %thread, ptr @object_name)
  %outcome = call {i64, i64} @returning_owned(ptr %object)
  ret {i64, i64} %outcome
slow:
  $fall_back
}

; The bytes that an element of this array takes, or 0 for a reference, or -1 if it is no array.
define i64 @element_size(ptr %object) {
  %type = call ptr @type_of(ptr %object)
  %base_field = getelementptr i8, ptr %type, i64 $type_base
  %base = load ptr, ptr %base_field
  %is_array = icmp eq ptr %base, @array_type
  br i1 %is_array, label %array, label %other
other:
  ret i64 -1
array:
  %data = call ptr @data_of(ptr %object)
  %data_type = call ptr @type_of(ptr %data)
  %is_list = icmp eq ptr %data_type, @list_type
  br i1 %is_list, label %references, label %primitives
references:
  ret i64 0
primitives:
  %description_field = getelementptr i8, ptr %data, i64 $array_description
  %description = load ptr, ptr %description_field
  %size_field = getelementptr i8, ptr %description, i64 $description_item_size
  %size = load i32, ptr %size_field
  %wide = zext i32 %size to i64
  ret i64 %wide
}

define {i64, i64} @native_arraycopy($parameters) {
  %source = inttoptr i64 %first to ptr
  %target = inttoptr i64 %third to ptr
  %position = call i64 @argument(ptr %frame, i64 3)
  %length = call i64 @argument(ptr %frame, i64 4)
  %source_type = call ptr @type_of(ptr %source)
  %target_type = call ptr @type_of(ptr %target)
  %size = call i64 @element_size(ptr %source)
  %is_array = icmp sge i64 %size, 0
  %is_same = icmp eq ptr %source_type, %target_type
  %has_references = icmp eq i64 %size, 0
  %takes_any = icmp eq ptr %target_type, @object_array_type
  %is_widening = and i1 %has_references, %takes_any
  %is_alike = and i1 %is_array, %is_same
  %is_simple = or i1 %is_alike, %is_widening
  br i1 %is_simple, label %check, label %slow
check:
  %source_data = call ptr @data_of(ptr %source)
  %target_data = call ptr @data_of(ptr %target)
  %source_length = call i64 @length_of(ptr %source_data)
  %target_length = call i64 @length_of(ptr %target_data)
  %source_end = add i64 %second, %length
  %target_end = add i64 %position, %length
  %source_left = sub i64 %source_length, %source_end
  %target_left = sub i64 %target_length, %target_end
  %starts = or i64 %second, %position
  %ends = or i64 %source_left, %target_left
  %bounds = or i64 %starts, %ends
  %signs = or i64 %bounds, %length
  %is_outside = icmp slt i64 %signs, 0
  br i1 %is_outside, label %slow, label %copy
copy:
  %source_items = call ptr @items_of(ptr %source_data)
  %target_items = call ptr @items_of(ptr %target_data)
  br i1 %has_references, label %references, label %primitives
primitives:
  %source_offset = mul i64 %second, %size
  %target_offset = mul i64 %position, %size
  %bytes = mul i64 %length, %size
  %from = getelementptr i8, ptr %source_items, i64 %source_offset
  %to = getelementptr i8, ptr %target_items, i64 %target_offset
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %bytes, i1 false)
  ret {i64, i64} zeroinitializer
references:
  %from_place = getelementptr ptr, ptr %source_items, i64 %second
  %to_place = getelementptr ptr, ptr %target_items, i64 %position
  call void @copy_references(ptr %from_place, ptr %to_place, i64 %length)
  ret {i64, i64} zeroinitializer
slow:
  $fall_back
}

; Within one array, only the elements that are overwritten and not moved lose a count, and only as many gain one.
define void @copy_references(ptr %from, ptr %to, i64 %length) {
  %from_address = ptrtoint ptr %from to i64
  %to_address = ptrtoint ptr %to to i64
  %difference = sub i64 %to_address, %from_address
  %shift = ashr i64 %difference, 3
  %distance = call i64 @llvm.abs.i64(i64 %shift, i1 false)
  %is_near = icmp ule i64 %distance, $longest_slide
  %overlaps = icmp ult i64 %distance, %length
  %slides = and i1 %is_near, %overlaps
  br i1 %slides, label %slide, label %each
slide:
  call void @slide_references(ptr %from, ptr %to, i64 %length, i64 %distance)
  ret void
each:
  call void @copy_each_reference(ptr %from, ptr %to, i64 %length)
  ret void
}

define void @slide_references(ptr %from, ptr %to, i64 %length, i64 %distance) noinline {
start:
  %lost = alloca [$longest_slide x ptr]
  %is_upwards = icmp ugt ptr %to, %from
  %staying = sub i64 %length, %distance
  %lost_start = select i1 %is_upwards, i64 %staying, i64 0
  %doubled_start = select i1 %is_upwards, i64 0, i64 %staying
  %overwritten = getelementptr ptr, ptr %to, i64 %lost_start
  %doubled = getelementptr ptr, ptr %from, i64 %doubled_start
  br label %test
test:
  %index = phi i64 [0, %start], [%next, %count]
  %is_counted = icmp eq i64 %index, %distance
  br i1 %is_counted, label %move, label %count
count:
  %gaining = call ptr @pointer_at(ptr %doubled, i64 %index)
  call void @retain(ptr %gaining)
  %losing = call ptr @pointer_at(ptr %overwritten, i64 %index)
  %note = getelementptr ptr, ptr %lost, i64 %index
  store ptr %losing, ptr %note, !tbaa $frame
  %next = add i64 %index, 1
  br label %test
move:
  %bytes = shl i64 %length, 3
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %bytes, i1 false)
  %lost_end = getelementptr ptr, ptr %lost, i64 %distance
  call void @drop_all(ptr %lost, ptr %lost_end)
  ret void
}

define void @copy_each_reference(ptr %from, ptr %to, i64 %length) {
start:
  %is_backwards = icmp ugt ptr %to, %from
  br label %test
test:
  %done_count = phi i64 [0, %start], [%next, %body]
  %is_done = icmp eq i64 %done_count, %length
  br i1 %is_done, label %done, label %body
body:
  %next = add i64 %done_count, 1
  %from_end = sub i64 %length, %next
  %index = select i1 %is_backwards, i64 %from_end, i64 %done_count
  %element = call ptr @pointer_at(ptr %from, i64 %index)
  %place = getelementptr ptr, ptr %to, i64 %index
  call void @keep_in_field(ptr %place, ptr %element)
  br label %test
done:
  ret void
}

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
