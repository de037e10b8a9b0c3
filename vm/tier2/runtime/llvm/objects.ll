; Type tests and method selection.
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

; The code for an `invokespecial` in an interface, which is how Scala calls every method of a trait. After its kinds,
; the link has that interface and the callee's link. Its function throws for any other receiver.
define {i64, i64} @call_if_instance($parameters) noinline {
  %count = call i64 @word_at(ptr %link, i64 $link_count)
  %kinds = getelementptr i64, ptr %link, i64 $link_kinds
  %own = getelementptr i64, ptr %kinds, i64 %count
  %interface = call ptr @pointer_at(ptr %own, i64 0)
  %receiver = inttoptr i64 %first to ptr
  %fits = call i1 @is_non_null_instance(ptr %receiver, ptr %interface)
  br i1 %fits, label %call, label %refuse, !prof $likely
refuse:
  $fall_back
call:
  %target = call ptr @pointer_at(ptr %own, i64 1)
  $pass_to_target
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
