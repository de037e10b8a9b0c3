; Type tests, method selection, allocation and monitors.
;
; `@table` remembers facts about Python types: an entry is a type, a key, a value and a spare word. The list `@known`
; keeps alive whatever the entries refer to, until `forget`.

define ptr @first_entry(ptr %type, i64 %key) {
  %address = ptrtoint ptr %type to i64
  %both = xor i64 %address, %key
  %mixed = mul i64 %both, -7046029254386353131
  %index = lshr i64 %mixed, $table_shift
  %entry = getelementptr [$entry_words x i64], ptr @table, i64 %index
  ret ptr %entry
}

define i1 @entry_matches(ptr %entry, ptr %type, i64 %key) {
  %its_type = load ptr, ptr %entry, !tbaa $shape
  %key_place = getelementptr i64, ptr %entry, i64 $entry_key
  %its_key = load i64, ptr %key_place, !tbaa $shape
  %same_type = icmp eq ptr %its_type, %type
  %same_key = icmp eq i64 %its_key, %key
  %matches = and i1 %same_type, %same_key
  ret i1 %matches
}

; The matching entry, or else the empty one where it belongs. The table has a spare half, so a probe never wraps.
define ptr @find_entry(ptr %type, i64 %key) {
start:
  %first = call ptr @first_entry(ptr %type, i64 %key)
  br label %probe
probe:
  %entry = phi ptr [%first, %start], [%next, %other]
  %matches = call i1 @entry_matches(ptr %entry, ptr %type, i64 %key)
  br i1 %matches, label %done, label %other, !prof $likely
other:
  %occupant = load ptr, ptr %entry, !tbaa $shape
  %is_empty = icmp eq ptr %occupant, null
  %next = getelementptr [$entry_words x i64], ptr %entry, i64 1
  br i1 %is_empty, label %done, label %probe
done:
  ret ptr %entry
}

; 0 if nothing is known.
define i64 @recall(ptr %type, i64 %key) {
  %entry = call ptr @find_entry(ptr %type, i64 %key)
  %place = getelementptr i64, ptr %entry, i64 $entry_value
  %value = load i64, ptr %place, !tbaa $shape
  ret i64 %value
}

define void @forget() noinline {
  call void @llvm.memset.p0.i64(ptr @table, i8 0, i64 $table_bytes, i1 false)
  store i64 0, ptr @table_count
  ret void
}

define void @remember(ptr %type, i64 %key, i64 %value, ptr %subject) noinline {
  %count = load i64, ptr @table_count
  %more = add i64 %count, 1
  store i64 %more, ptr @table_count
  %is_full = icmp uge i64 %more, $table_limit
  br i1 %is_full, label %clear, label %add
clear:
  call void @forget()
  br label %add
add:
  %keeps_type = call i1 @try_append(ptr @known, ptr %type)
  %keeps_subject = call i1 @try_append(ptr @known, ptr %subject)
  %keeps_both = and i1 %keeps_type, %keeps_subject
  br i1 %keeps_both, label %write, label %done
write:
  %entry = call ptr @find_entry(ptr %type, i64 %key)
  %key_place = getelementptr i64, ptr %entry, i64 $entry_key
  %value_place = getelementptr i64, ptr %entry, i64 $entry_value
  store ptr %type, ptr %entry
  store i64 %key, ptr %key_place
  store i64 %value, ptr %value_place
  br label %done
done:
  ret void
}

; For an object that is not null. It runs no Python, even for a type that it has not met.
define i1 @is_instance(ptr %object, ptr %class) {
start:
  %type = call ptr @type_of(ptr %object)
  %key = ptrtoint ptr %class to i64
  %recalled = call i64 @recall(ptr %type, i64 %key)
  %is_new = icmp eq i64 %recalled, 0
  br i1 %is_new, label %learn, label %done, !prof $unlikely
learn:
  %learnt = call i64 @learn_subtype(ptr %type, ptr %class)
  br label %done
done:
  %answer = phi i64 [%recalled, %start], [%learnt, %learn]
  %is_subtype = icmp eq i64 %answer, 2
  ret i1 %is_subtype
}

define i64 @learn_subtype(ptr %type, ptr %class) noinline {
  %supertypes = call ptr @type_attribute(ptr %type, ptr @supertypes_name)
  %contains = call i32 @PySet_Contains(ptr %supertypes, ptr %class)
  %truth = zext i32 %contains to i64
  %answer = add i64 %truth, 1
  %key = ptrtoint ptr %class to i64
  call void @remember(ptr %type, i64 %key, i64 %answer, ptr %class)
  ret i64 %answer
}

; A class attribute, borrowed.
define ptr @type_attribute(ptr %type, ptr %name) {
  %key = ptrtoint ptr %name to i64
  %recalled = call i64 @recall(ptr %type, i64 %key)
  %is_new = icmp eq i64 %recalled, 0
  br i1 %is_new, label %learn, label %done, !prof $unlikely
learn:
  %learnt = call ptr @PyObject_GetAttr(ptr %type, ptr %name)
  %address = ptrtoint ptr %learnt to i64
  call void @remember(ptr %type, i64 %key, i64 %address, ptr %learnt)
  call void @release(ptr %learnt)
  ret ptr %learnt
done:
  %attribute = inttoptr i64 %recalled to ptr
  ret ptr %attribute
}

define i1 @can_cast(ptr %object, ptr %class) {
  %is_null = icmp eq ptr %object, @none
  br i1 %is_null, label %yes, label %test
yes:
  ret i1 true
test:
  %fits = call i1 @is_instance(ptr %object, ptr %class)
  ret i1 %fits
}

define i1 @can_store(ptr %array, ptr %object) {
  %type = call ptr @type_of(ptr %array)
  %takes_any = icmp eq ptr %type, @object_array_type
  br i1 %takes_any, label %yes, label %test
yes:
  ret i1 true
test:
  %component = call ptr @type_attribute(ptr %type, ptr @component_name)
  %fits = call i1 @can_cast(ptr %object, ptr %component)
  ret i1 %fits
}

; The link to call for a receiver: the one that the table knows, or else the selector itself.
define ptr @select(ptr %receiver, ptr %selector) {
  %type = call ptr @type_of(ptr %receiver)
  %key = ptrtoint ptr %selector to i64
  %recalled = call i64 @recall(ptr %type, i64 %key)
  %found = inttoptr i64 %recalled to ptr
  %is_new = icmp eq i64 %recalled, 0
  %link = select i1 %is_new, ptr %selector, ptr %found
  ret ptr %link
}

; The code of a selector (see `selectors.py`).
define {i64, i64} @dispatch($parameters) noinline {
  %receiver = inttoptr i64 %first to ptr
  %type = call ptr @type_of(ptr %receiver)
  %key = ptrtoint ptr %link to i64
  %recalled = call i64 @recall(ptr %type, i64 %key)
  %target = inttoptr i64 %recalled to ptr
  %is_new = icmp eq i64 %recalled, 0
  br i1 %is_new, label %learn, label %known, !prof $unlikely
known:
  $pass_to_target
learn:
  %learnt = musttail call {i64, i64} @dispatch_slowly($parameters)
  ret {i64, i64} %learnt
}

define {i64, i64} @dispatch_slowly($parameters) noinline {
  %receiver = inttoptr i64 %first to ptr
  %type = call ptr @type_of(ptr %receiver)
  %selections = call ptr @type_attribute(ptr %type, ptr @selections_name)
  %selector = call ptr @pointer_at(ptr %link, i64 $link_self)
  %kept = call ptr @PyDict_GetItem(ptr %selections, ptr %selector)
  %is_new = icmp eq ptr %kept, null
  br i1 %is_new, label %ask, label %note
note:
  %noted = call ptr @items_of(ptr %kept)
  %key = ptrtoint ptr %link to i64
  %value = ptrtoint ptr %noted to i64
  call void @remember(ptr %type, i64 %key, i64 %value, ptr %selector)
  br label %call
ask:
  %answer = call {i64, i64} @call_python($parameters)
  %address = extractvalue {i64, i64} %answer, 0
  %selected = inttoptr i64 %address to ptr
  %has_failed = icmp eq i64 %address, 0
  br i1 %has_failed, label %failed, label %call
failed:
  ret {i64, i64} %answer
call:
  %target = phi ptr [%noted, %note], [%selected, %ask]
  $pass_to_target
}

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

; An object's header, which it gets now if it has none. Null if there is no memory for that.
define ptr @header_for(ptr %object) {
  %header = call ptr @header_of(ptr %object)
  %has_none = icmp eq ptr %header, null
  br i1 %has_none, label %add, label %done, !prof $unlikely
add:
  %added = call ptr @add_header(ptr %object)
  ret ptr %added
done:
  ret ptr %header
}

define ptr @add_header(ptr %object) noinline {
  %made = call ptr @PyType_GenericAlloc(ptr @header_type, i64 0)
  %is_made = call i1 @was_allocated(ptr %made)
  %other = call ptr @header_of(ptr %object)  ; allocating may collect, and so let another thread run
  %is_first = icmp eq ptr %other, null
  br i1 %is_made, label %judge, label %done
judge:
  br i1 %is_first, label %fill, label %discard
discard:
  call void @release(ptr %made)
  br label %done
done:
  ret ptr %other
fill:
  call void @fill_slot(ptr %made, i64 $header_identity_hash, ptr @int_zero)
  call void @fill_slot(ptr %made, i64 $header_recursions, ptr @int_zero)
  call void @fill_slot(ptr %made, i64 $header_owner, ptr @none)
  call void @fill_slot(ptr %made, i64 $header_entrants, ptr @none)
  call void @fill_slot(ptr %made, i64 $header_waiters, ptr @none)
  %field = getelementptr i8, ptr %object, i64 $object_header
  store ptr %made, ptr %field
  ret ptr %made
}

define void @fill_slot(ptr %object, i64 %offset, ptr %value) {
  call void @retain(ptr %value)
  %slot = getelementptr i8, ptr %object, i64 %offset
  store ptr %value, ptr %slot
  ret void
}

; Whether this thread is the owner. That is mostly the very int that `own_ident` has.
define i1 @is_own_ident(ptr %owner_field) {
  %owner = load ptr, ptr %owner_field
  %thread = call i64 @pthread_self()
  %last_thread = load i64, ptr @last_thread
  %last_ident = load ptr, ptr @last_ident
  %is_last = icmp eq ptr %owner, %last_ident
  br i1 %is_last, label %known, label %other, !prof $likely
known:
  %was_last = icmp eq i64 %thread, %last_thread
  ret i1 %was_last
other:
  %is_free = icmp eq ptr %owner, @none
  br i1 %is_free, label %no, label %compare
no:
  ret i1 false
compare:
  %ident = call i64 @PyLong_AsUnsignedLongLongMask(ptr %owner)
  %is_same = icmp eq i64 %ident, %thread
  ret i1 %is_same
}

; This thread's `get_ident()`, borrowed, or null if there is no memory for it. The last one made is kept.
define ptr @own_ident() {
  %thread = call i64 @pthread_self()
  %last = load i64, ptr @last_thread
  %is_same = icmp eq i64 %thread, %last
  br i1 %is_same, label %done, label %renew, !prof $likely
renew:
  %made = call ptr @PyLong_FromLongLong(i64 %thread)
  %is_made = call i1 @was_allocated(ptr %made)
  br i1 %is_made, label %keep, label %failed
failed:
  ret ptr null
keep:
  store i64 %thread, ptr @last_thread
  call void @give_to_slot(ptr @last_ident, ptr %made)
  br label %done
done:
  %ident = load ptr, ptr @last_ident
  ret ptr %ident
}

; An uncontended monitor is entered and exited here, as `threads.monitors` describes. Both give what was thrown.
define i64 @monitor_enter(ptr %frame, i64 %room, ptr %object) noinline {
  %header = call ptr @header_for(ptr %object)
  %has_none = icmp eq ptr %header, null
  br i1 %has_none, label %slow, label %test
test:
  %owner_field = getelementptr i8, ptr %header, i64 $header_owner
  %owner = load ptr, ptr %owner_field
  %ident = call ptr @own_ident()
  %is_free = icmp eq ptr %owner, @none
  %is_known = icmp ne ptr %ident, null
  %can_claim = and i1 %is_free, %is_known
  br i1 %can_claim, label %claim, label %held
claim:
  call void @keep_in_field(ptr %owner_field, ptr %ident)
  ret i64 0
held:
  %is_own = call i1 @is_own_ident(ptr %owner_field)
  br i1 %is_own, label %again, label %slow
again:
  %recursions_field = getelementptr i8, ptr %header, i64 $header_recursions
  %recursions = call i64 @load_integer(ptr %recursions_field)
  %more = add i64 %recursions, 1
  %is_counted = call i1 @store_integer(ptr %recursions_field, i64 %more)
  br i1 %is_counted, label %done, label %slow
done:
  ret i64 0
slow:
  %word = ptrtoint ptr %object to i64
  %thrown = call i64 @call_vm(ptr @enter_link, ptr %frame, i64 %room, i64 %word, i64 0)
  ret i64 %thrown
}

define i64 @monitor_exit(ptr %frame, i64 %room, ptr %object) noinline {
  %header = call ptr @header_of(ptr %object)
  %has_none = icmp eq ptr %header, null
  br i1 %has_none, label %slow, label %test
test:
  %owner_field = getelementptr i8, ptr %header, i64 $header_owner
  %is_own = call i1 @is_own_ident(ptr %owner_field)
  br i1 %is_own, label %owned, label %slow
owned:
  %recursions_field = getelementptr i8, ptr %header, i64 $header_recursions
  %recursions = call i64 @load_integer(ptr %recursions_field)
  %is_last = icmp eq i64 %recursions, 0
  br i1 %is_last, label %last, label %nested
nested:
  %fewer = sub i64 %recursions, 1
  %is_counted = call i1 @store_integer(ptr %recursions_field, i64 %fewer)
  br i1 %is_counted, label %done, label %slow
done:
  ret i64 0
last:
  %entrants_field = getelementptr i8, ptr %header, i64 $header_entrants
  %entrants = load ptr, ptr %entrants_field
  %is_alone = icmp eq ptr %entrants, @none
  br i1 %is_alone, label %free, label %slow
free:
  call void @keep_in_field(ptr %owner_field, ptr @none)
  ret i64 0
slow:
  %word = ptrtoint ptr %object to i64
  %thrown = call i64 @call_vm(ptr @exit_link, ptr %frame, i64 %room, i64 %word, i64 0)
  ret i64 %thrown
}
