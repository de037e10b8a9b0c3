; Headers and monitors.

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
