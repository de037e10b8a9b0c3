; Calls between machine code and Python.
; `convention.py` describes the calls and the frames, and `links.py` the words of a link.

; An argument that is not in a register. The first argument has position 0.
define i64 @argument(ptr %frame, i64 %position) {
  %index = add i64 %position, $frame_arguments
  %word = call i64 @word_at(ptr %frame, i64 %index)
  ret i64 %word
}

define ptr @reference_argument(ptr %frame, i64 %position) {
  %index = add i64 %position, $frame_arguments
  %object = call ptr @pointer_at(ptr %frame, i64 %index)
  ret ptr %object
}

; Puts the first three arguments beside the others.
define void @spill_registers(ptr %frame, i64 %first, i64 %second, i64 %third) {
  %first_place = getelementptr i64, ptr %frame, i64 $frame_arguments
  store i64 %first, ptr %first_place
  %second_place = getelementptr i64, ptr %first_place, i64 1
  store i64 %second, ptr %second_place
  %third_place = getelementptr i64, ptr %first_place, i64 2
  store i64 %third, ptr %third_place
  ret void
}

define ptr @words_after_kinds(ptr %link) {
  %count = call i64 @word_at(ptr %link, i64 $link_count)
  %index = add i64 %count, $link_kinds
  %words = getelementptr i64, ptr %link, i64 %index
  ret ptr %words
}

define {i64, i64} @returning(i64 %result) {
  %outcome = insertvalue {i64, i64} zeroinitializer, i64 %result, 0
  ret {i64, i64} %outcome
}

define {i64, i64} @returning_owned(ptr %object) {
  %word = ptrtoint ptr %object to i64
  %outcome = call {i64, i64} @returning(i64 %word)
  ret {i64, i64} %outcome
}

define {i64, i64} @returning_truth(i1 %truth) {
  %word = zext i1 %truth to i64
  %outcome = call {i64, i64} @returning(i64 %word)
  ret {i64, i64} %outcome
}

; False if there was no memory for one of them, whose box is then null. Python's error is set.
define i1 @box_arguments(ptr %link, ptr %frame, ptr %boxes) {
start:
  %count = call i64 @word_at(ptr %link, i64 $link_count)
  %words = getelementptr i64, ptr %frame, i64 $frame_arguments
  %kinds = getelementptr i64, ptr %link, i64 $link_kinds
  br label %test
test:
  %index = phi i64 [0, %start], [%next, %body]
  %has_all = phi i1 [true, %start], [%still_all, %body]
  %is_done = icmp eq i64 %index, %count
  br i1 %is_done, label %done, label %body
body:
  %word = call i64 @word_at(ptr %words, i64 %index)
  %kind = call i64 @word_at(ptr %kinds, i64 %index)
  %box = call ptr @box(i64 %word, i64 %kind)
  %place = getelementptr ptr, ptr %boxes, i64 %index
  store ptr %box, ptr %place
  %is_made = icmp ne ptr %box, null
  %still_all = and i1 %has_all, %is_made
  %next = add i64 %index, 1
  br label %test
done:
  ret i1 %has_all
}

; The code of every link that has no machine code. A link that is called often enough asks for some.
define {i64, i64} @call_python(ptr %link, ptr %frame, i64 %room, i64 %first, i64 %second, i64 %third) noinline {
  call void @spill_registers(ptr %frame, i64 %first, i64 %second, i64 %third)
  call void @count_call(ptr %link)
  %count = call i64 @word_at(ptr %link, i64 $link_count)
  %boxes = alloca ptr, i64 %count
  %is_boxed = call i1 @box_arguments(ptr %link, ptr %frame, ptr %boxes)
  %outcome = call {i64, i64} @run_function(ptr %link, ptr %frame, i64 %room, ptr %boxes, i64 %count, i1 %is_boxed)
  %end = getelementptr ptr, ptr %boxes, i64 %count
  call void @drop_all(ptr %boxes, ptr %end)
  ret {i64, i64} %outcome
}

define void @count_call(ptr %link) {
  %place = getelementptr i64, ptr %link, i64 $link_countdown
  %countdown = load i64, ptr %place
  %remaining = sub i64 %countdown, 1
  store i64 %remaining, ptr %place
  %is_hot = icmp eq i64 %remaining, 0
  br i1 %is_hot, label %report, label %done
report:
  %self = call ptr @pointer_at(ptr %link, i64 $link_self)
  %is_reported = call i1 @try_append(ptr @hot_links, ptr %self)
  br label %done
done:
  ret void
}

; Go on in tier 1: hand a method's variables to the link's function as a list, after letting go of its slots.
define {i64, i64} @trap(ptr %link, ptr %frame, i64 %room, ptr %first_slot, ptr %end_slot) noinline {
start:
  %argument = alloca ptr
  %count = call i64 @word_at(ptr %link, i64 $link_count)
  %boxes = alloca ptr, i64 %count
  %is_boxed = call i1 @box_arguments(ptr %link, ptr %frame, ptr %boxes)
  br i1 %is_boxed, label %allocate, label %discard
allocate:
  %list = call ptr @PyList_New(i64 %count)
  %is_made = icmp ne ptr %list, null
  br i1 %is_made, label %fill, label %discard
fill:
  %items = call ptr @items_of(ptr %list)
  %bytes = shl i64 %count, 3
  call void @llvm.memmove.p0.p0.i64(ptr %items, ptr %boxes, i64 %bytes, i1 false)
  br label %run
discard:
  %end = getelementptr ptr, ptr %boxes, i64 %count
  call void @drop_all(ptr %boxes, ptr %end)
  br label %run
run:
  %state = phi ptr [%list, %fill], [null, %discard]
  %is_ready = icmp ne ptr %state, null
  call void @drop_all(ptr %first_slot, ptr %end_slot)
  store ptr %state, ptr %argument
  %outcome = call {i64, i64} @run_function(ptr %link, ptr %frame, i64 %room, ptr %argument, i64 1, i1 %is_ready)
  call void @drop(ptr %argument)
  ret {i64, i64} %outcome
}

; While Python runs, a record in the ring `@callouts` leads stack walkers to the frames beneath it:
; the next record, the previous one, the thread, and the innermost frame.
; If the arguments are not ready, Python's current error is thrown instead.
define {i64, i64} @run_function(ptr %link, ptr %frame, i64 %room, ptr %arguments, i64 %count, i1 %is_ready) noinline {
  %record = alloca [$callout_words x ptr]
  %record_previous = getelementptr ptr, ptr %record, i64 $callout_previous
  %record_thread = getelementptr ptr, ptr %record, i64 $callout_thread
  %record_frame = getelementptr ptr, ptr %record, i64 $callout_frame
  %older = load ptr, ptr @callouts
  %older_previous = getelementptr ptr, ptr %older, i64 $callout_previous
  %thread = call i64 @pthread_self()
  store ptr %older, ptr %record
  store ptr @callouts, ptr %record_previous
  store i64 %thread, ptr %record_thread
  store ptr %frame, ptr %record_frame
  store ptr %record, ptr %older_previous
  store ptr %record, ptr @callouts

  %counter = call ptr @room_counter()
  %counted = load i32, ptr %counter
  %wanted = trunc i64 %room to i32
  %used = sub i32 %counted, %wanted
  store i32 %wanted, ptr %counter
  %function = call ptr @pointer_at(ptr %link, i64 $link_function)
  call void @retain(ptr %function)
  br i1 %is_ready, label %call, label %failed, !prof $likely
call:
  %result = call ptr @PyObject_Vectorcall(ptr %function, ptr %arguments, i64 %count, ptr null)
  %has_failed = icmp eq ptr %result, null
  br i1 %has_failed, label %failed, label %returned
returned:
  %kind = call i64 @word_at(ptr %link, i64 $link_result)
  %word = call i64 @unbox_owned(ptr %result, i64 %kind)
  br label %done
failed:
  %error = call i64 @take_error(ptr %counter)
  br label %done
done:
  %value = phi i64 [%word, %returned], [0, %failed]
  %thrown = phi i64 [0, %returned], [%error, %failed]
  call void @release(ptr %function)
  call void @add_room(ptr %counter, i32 %used)
  call void @mark_request()
  %next = load ptr, ptr %record
  %previous = load ptr, ptr %record_previous
  %next_previous = getelementptr ptr, ptr %next, i64 $callout_previous
  store ptr %next, ptr %previous
  store ptr %previous, ptr %next_previous
  %half = call {i64, i64} @returning(i64 %value)
  %outcome = insertvalue {i64, i64} %half, i64 %thrown, 1
  ret {i64, i64} %outcome
}

; A request to poll that has come while Python ran says nothing of where machine code spends its time.
define void @mark_request() {
  %request = load volatile i64, ptr @poll_request
  %has_come = icmp ne i64 %request, 0
  br i1 %has_come, label %mark, label %done, !prof $unlikely
mark:
  store volatile i64 $late_request, ptr @poll_request
  br label %done
done:
  ret void
}

define ptr @room_counter() {
  %state = call ptr @PyThreadState_Get()
  %counter = getelementptr i8, ptr %state, i64 $room_offset
  ret ptr %counter
}

define void @add_room(ptr %counter, i32 %frames) {
  %room = load i32, ptr %counter
  %changed = add i32 %room, %frames
  store i32 %changed, ptr %counter
  ret void
}

define ptr @fetch_exception() {
  %parts = alloca [3 x ptr]
  %value = getelementptr ptr, ptr %parts, i64 1
  %traceback = getelementptr ptr, ptr %parts, i64 2
  call void @PyErr_Fetch(ptr %parts, ptr %value, ptr %traceback)
  call void @PyErr_NormalizeException(ptr %parts, ptr %value, ptr %traceback)
  %exception = load ptr, ptr %value
  %frames = load ptr, ptr %traceback
  %has_none = icmp eq ptr %frames, null
  %known = select i1 %has_none, ptr @none, ptr %frames
  %status = call i32 @PyException_SetTraceback(ptr %exception, ptr %known)
  call void @drop(ptr %parts)
  call void @drop(ptr %traceback)
  ret ptr %exception
}

; Python's current error as what was thrown. It becomes a throwable here, while the frames beneath still exist.
define i64 @take_error(ptr %counter) noinline {
start:
  call void @add_room(ptr %counter, i32 $spare_room)
  %exception = call ptr @fetch_exception()
  %matches = call i32 @PyErr_GivenExceptionMatches(ptr %exception, ptr @exception_class)
  %is_catchable = icmp ne i32 %matches, 0
  br i1 %is_catchable, label %convert, label %uncatchable
convert:
  %throwable = call ptr @PyObject_CallOneArg(ptr @throwable_for, ptr %exception)
  call void @release(ptr %exception)
  %is_fault = icmp eq ptr %throwable, null
  br i1 %is_fault, label %fault, label %done
fault:
  %second = call ptr @fetch_exception()
  %second_matches = call i32 @PyErr_GivenExceptionMatches(ptr %second, ptr @memory_error_class)
  %is_starved = icmp ne i32 %second_matches, 0
  br i1 %is_starved, label %starved, label %uncatchable
starved:
  call void @release(ptr %second)
  call void @retain(ptr @prepared_error)
  br label %done
uncatchable:
  %passed = phi ptr [%exception, %start], [%second, %fault]
  %tagged = getelementptr i8, ptr %passed, i64 1
  br label %done
done:
  %thrown = phi ptr [%throwable, %convert], [@prepared_error, %starved], [%tagged, %uncatchable]
  call void @add_room(ptr %counter, i32 -$spare_room)
  %word = ptrtoint ptr %thrown to i64
  ret i64 %word
}

; The METH_FASTCALL function through which Python calls the code of the link `%self`.
define ptr @enter(ptr %self, ptr %arguments, i64 %given) {
start:
  %link = call ptr @items_of(ptr %self)
  %count = call i64 @word_at(ptr %link, i64 $link_count)
  %size = add i64 %count, $least_frame
  %frame = alloca i64, i64 %size
  store [$least_frame x i64] zeroinitializer, ptr %frame
  %entries = load i64, ptr @entry_count
  %serial = add i64 %entries, 1
  store i64 %serial, ptr @entry_count
  %site = getelementptr i64, ptr %frame, i64 $frame_site
  store i64 %serial, ptr %site
  %words = getelementptr i64, ptr %frame, i64 $frame_arguments
  %kinds = getelementptr i64, ptr %link, i64 $link_kinds
  br label %test
test:
  %index = phi i64 [0, %start], [%next, %body]
  %is_done = icmp eq i64 %index, %count
  br i1 %is_done, label %run, label %body
body:
  %argument = call ptr @pointer_at(ptr %arguments, i64 %index)
  %kind = call i64 @word_at(ptr %kinds, i64 %index)
  %word = call i64 @unbox(ptr %argument, i64 %kind)
  %place = getelementptr i64, ptr %words, i64 %index
  store i64 %word, ptr %place
  %next = add i64 %index, 1
  br label %test
run:
  %counter = call ptr @room_counter()
  %counted = load i32, ptr %counter
  %left = sext i32 %counted to i64
  %room = add i64 %left, 1  ; the Python frame that called this stands for the same Java frame
  %first = call i64 @word_at(ptr %words, i64 0)
  %second = call i64 @word_at(ptr %words, i64 1)
  %third = call i64 @word_at(ptr %words, i64 2)
  call void @mark_request()
  %code = load ptr, ptr %link
  %outcome = call {i64, i64} %code(ptr %link, ptr %frame, i64 %room, i64 %first, i64 %second, i64 %third)
  %value = extractvalue {i64, i64} %outcome, 0
  %thrown = extractvalue {i64, i64} %outcome, 1
  %has_thrown = icmp ne i64 %thrown, 0
  br i1 %has_thrown, label %raise, label %result
result:
  %result_kind = call i64 @word_at(ptr %link, i64 $link_result)
  %is_reference = icmp eq i64 %result_kind, $kind_A
  br i1 %is_reference, label %reference, label %number
reference:
  %object = inttoptr i64 %value to ptr
  ret ptr %object
number:
  %box = call ptr @box(i64 %value, i64 %result_kind)
  ret ptr %box
raise:
  call void @raise_thrown(i64 %thrown, ptr %counter)
  ret ptr null
}

define void @raise_thrown(i64 %thrown, ptr %counter) noinline {
  %address = and i64 %thrown, -2
  %object = inttoptr i64 %address to ptr
  %is_throwable = icmp eq i64 %address, %thrown
  %own_type = call ptr @type_of(ptr %object)
  %type = select i1 %is_throwable, ptr @thrown_class, ptr %own_type
  call void @add_room(ptr %counter, i32 $spare_room)
  call void @PyErr_SetObject(ptr %type, ptr %object)
  call void @add_room(ptr %counter, i32 -$spare_room)
  call void @release(ptr %object)
  ret void
}

; Call a link for the VM's own purposes, with room to spare, and give what it throws. The frame is its third word.
define i64 @call_vm(ptr %link, ptr %frame, i64 %room, i64 %first, i64 %second) noinline {
  %more = add i64 %room, $spare_room
  %third = ptrtoint ptr %frame to i64
  %outcome = call {i64, i64} @call_python(ptr %link, ptr %frame, i64 %more, i64 %first, i64 %second, i64 %third)
  %thrown = extractvalue {i64, i64} %outcome, 1
  ret i64 %thrown
}

; Running any Python function lets other threads, signals and the collector have their turn.
; The result is the link of a trap that a loop of baseline code is to take, or 0.
define {i64, i64} @poll(ptr %frame, i64 %room) noinline {
  %request = load volatile i64, ptr @poll_request
  %is_timely = icmp eq i64 %request, $request
  %is_sample = zext i1 %is_timely to i64
  %standing = load i64, ptr @standing_request
  store volatile i64 %standing, ptr @poll_request
  %is_full = icmp sle i64 %room, 0
  %link = select i1 %is_full, ptr @overflow_link, ptr @pause_link
  %more = add i64 %room, $spare_room
  %outcome = call {i64, i64} @call_python(ptr %link, ptr %frame, i64 %more, i64 %is_sample, i64 0, i64 0)
  ret {i64, i64} %outcome
}

; Runs on a thread of its own, without the interpreter lock, until the request stands for good.
define void @tick(ptr %runtime) {
start:
  %taken_over = cmpxchg ptr @standing_request, i64 $first_request, i64 0 seq_cst seq_cst
  br label %test
test:
  %pause = phi i32 [$tick, %start], [%next_pause, %sleep]
  %stop = load volatile i64, ptr @standing_request
  %is_over = icmp ne i64 %stop, 0
  br i1 %is_over, label %done, label %sleep
sleep:
  %status = call i32 @usleep(i32 %pause)
  %request = load volatile i64, ptr @poll_request
  store volatile i64 $request, ptr @poll_request
  %was_taken = icmp eq i64 %request, 0
  %longer = add i32 %pause, $tick
  %idle_pause = call i32 @llvm.umin.i32(i32 %longer, i32 $longest_tick)
  %next_pause = select i1 %was_taken, i32 $tick, i32 %idle_pause
  br label %test
done:
  ret void
}

; Append to a list two items for each of a thread's frames, innermost first: its sites, and the key of the current one.
; Each run of frames ends with None and a number. It stops at `%limit` items. Unless it is None, `%memory` gets for each
; pair the stack's bytes from the frame that it called up to its own, and its notes of locks at the least.
define void @list_sites(i64 %thread, ptr %list, i64 %limit, ptr %memory) {
start:
  br label %advance
advance:
  %passed = phi ptr [@callouts, %start], [%record, %compare], [%record, %follow]
  %record = load ptr, ptr %passed
  %is_end = icmp eq ptr %record, @callouts
  br i1 %is_end, label %done, label %compare
compare:
  %owner = call i64 @word_at(ptr %record, i64 $callout_thread)
  %innermost = call ptr @pointer_at(ptr %record, i64 $callout_frame)
  %is_wanted = icmp eq i64 %owner, %thread
  br i1 %is_wanted, label %test, label %advance
test:
  %frame = phi ptr [%innermost, %compare], [%caller, %follow]
  %callee = phi ptr [%record, %compare], [%frame, %follow]
  %length = call i64 @length_of(ptr %list)
  %is_full = icmp uge i64 %length, %limit
  br i1 %is_full, label %done, label %read
read:
  %sites = call ptr @pointer_at(ptr %frame, i64 $frame_sites)
  %is_entry = icmp eq ptr %sites, null
  %site = call i64 @word_at(ptr %frame, i64 $frame_site)
  %key = call ptr @PyLong_FromLongLong(i64 %site)
  %has_no_key = icmp eq ptr %key, null
  br i1 %has_no_key, label %done, label %append
append:
  %holder = select i1 %is_entry, ptr @none, ptr %sites
  %status = call i32 @PyList_Append(ptr %list, ptr %holder)
  %key_status = call i32 @PyList_Append(ptr %list, ptr %key)
  call void @release(ptr %key)
  %skips_memory = icmp eq ptr %memory, @none
  br i1 %skips_memory, label %follow, label %measure
measure:
  %notes = getelementptr i8, ptr %frame, i64 -$lock_note_bytes
  %is_near = icmp ult ptr %notes, %callee
  %low = select i1 %is_near, ptr %notes, ptr %callee
  %begin = ptrtoint ptr %low to i64
  %end = ptrtoint ptr %frame to i64
  %size = sub i64 %end, %begin
  %bytes = call ptr @PyBytes_FromStringAndSize(ptr %low, i64 %size)
  %has_failed = icmp eq ptr %bytes, null
  br i1 %has_failed, label %done, label %copy
copy:
  %memory_status = call i32 @PyList_Append(ptr %memory, ptr %bytes)
  call void @release(ptr %bytes)
  br label %follow
follow:
  %caller = call ptr @pointer_at(ptr %frame, i64 $frame_caller)
  br i1 %is_entry, label %advance, label %test
done:
  ret void
}
