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
  br i1 %is_unknown, label %slow, label %test
test:
  %ident_place = call ptr @items_of(ptr @last_asked)
  %object_place = getelementptr ptr, ptr %ident_place, i64 1
  %last = load ptr, ptr %ident_place
  %is_same = icmp eq ptr %ident, %last
  br i1 %is_same, label %repeat, label %find, !prof $likely
repeat:
  %known = load ptr, ptr %object_place
  %repeated = call {i64, i64} @returning_borrowed(ptr %known)
  ret {i64, i64} %repeated
find:
  %thread = call ptr @PyDict_GetItem(ptr @running_threads, ptr %ident)
  %has_left = icmp eq ptr %thread, null
  br i1 %has_left, label %slow, label %read
read:
  %object = call ptr @attribute(ptr %thread, ptr @object_name)
  %is_unmade = icmp eq ptr %object, @none
  br i1 %is_unmade, label %slow, label %keep
keep:
  call void @keep_in_field(ptr %object_place, ptr %object)
  call void @keep_in_field(ptr %ident_place, ptr %ident)
  br label %repeat
slow:
  $fall_back
}
