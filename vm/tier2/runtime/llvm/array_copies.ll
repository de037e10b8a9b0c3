; `System.arraycopy`, as code for its link. What is unusual or fails is left to the link's function.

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
