; Stack traces for code that throws again and again from one place. The dict `@backtraces` has those made so far.

; Bytes that stand for the whole stack, or null if that is too deep. They are `%subject`, and the site of each frame up
; to where Python called machine code. That entry's site is a serial number, which stands for all that is beneath it.
define ptr @stack_key(ptr %innermost, i64 %subject) noinline {
start:
  %pairs = alloca [$most_keyed_frames x [2 x i64]]
  store [2 x i64] zeroinitializer, ptr %pairs
  store i64 %subject, ptr %pairs
  br label %test
test:
  %frame = phi ptr [%innermost, %start], [%caller, %note]
  %count = phi i64 [1, %start], [%more, %note]
  %is_full = icmp eq i64 %count, $most_keyed_frames
  br i1 %is_full, label %none, label %note
note:
  %sites = call i64 @word_at(ptr %frame, i64 $frame_sites)
  %site = call i64 @word_at(ptr %frame, i64 $frame_site)
  %caller = call ptr @pointer_at(ptr %frame, i64 $frame_caller)
  %sites_place = getelementptr [2 x i64], ptr %pairs, i64 %count, i64 0
  %site_place = getelementptr [2 x i64], ptr %pairs, i64 %count, i64 1
  store i64 %sites, ptr %sites_place
  store i64 %site, ptr %site_place
  %more = add i64 %count, 1
  %is_entry = icmp eq i64 %sites, 0
  br i1 %is_entry, label %pack, label %test
pack:
  %bytes = shl i64 %more, 4
  %key = call ptr @PyBytes_FromStringAndSize(ptr %pairs, i64 %bytes)
  %is_made = call i1 @was_allocated(ptr %key)
  ret ptr %key
none:
  ret ptr null
}

; The same for Python, from the address of a frame. None stands for null.
define {i64, i64} @key_of_stack($parameters) noinline {
  %innermost = inttoptr i64 %first to ptr
  %key = call ptr @stack_key(ptr %innermost, i64 %second)
  %has_none = icmp eq ptr %key, null
  br i1 %has_none, label %none, label %done
none:
  %nothing = call {i64, i64} @returning_borrowed(ptr @none)
  ret {i64, i64} %nothing
done:
  %outcome = call {i64, i64} @returning_owned(ptr %key)
  ret {i64, i64} %outcome
}

define {i64, i64} @native_fill_in_stack_trace($parameters) {
  %throwable = inttoptr i64 %first to ptr
  %type = call ptr @type_of(ptr %throwable)
  %subject = ptrtoint ptr %type to i64
  %key = call ptr @stack_key(ptr %frame, i64 %subject)
  %has_none = icmp eq ptr %key, null
  br i1 %has_none, label %slow, label %look
look:
  %known = call ptr @PyDict_GetItem(ptr @backtraces, ptr %key)
  %is_new = icmp eq ptr %known, null
  br i1 %is_new, label %learn, label %repeat
repeat:
  call void @release(ptr %key)
  %peer = call ptr @attribute(ptr %known, ptr @peer_name)
  %frames = call ptr @PyTuple_GetItem(ptr %peer, i64 0)
  %length = call i64 @length_of(ptr %frames)
  %depth = call ptr @PyLong_FromLongLong(i64 %length)
  %is_made = call i1 @was_allocated(ptr %depth)
  br i1 %is_made, label %fill, label %slow
fill:
  %status = call i32 @PyObject_SetAttr(ptr %throwable, ptr @backtrace_name, ptr %known)
  %depth_status = call i32 @PyObject_SetAttr(ptr %throwable, ptr @depth_name, ptr %depth)
  call void @release(ptr %depth)
  %outcome = call {i64, i64} @returning_borrowed(ptr %throwable)
  ret {i64, i64} %outcome
learn:
  %learnt = call {i64, i64} @call_python($parameters)
  %thrown = extractvalue {i64, i64} %learnt, 1
  %has_thrown = icmp ne i64 %thrown, 0
  br i1 %has_thrown, label %done, label %measure
measure:
  %count = call i64 @PyDict_Size(ptr @backtraces)
  %is_full = icmp uge i64 %count, $most_backtraces
  br i1 %is_full, label %clear, label %keep
clear:
  call void @PyDict_Clear(ptr @backtraces)
  br label %keep
keep:
  %made = call ptr @attribute(ptr %throwable, ptr @backtrace_name)
  %failure = call i32 @PyDict_SetItem(ptr @backtraces, ptr %key, ptr %made)
  %is_kept = icmp eq i32 %failure, 0
  br i1 %is_kept, label %done, label %do_without
do_without:
  call void @PyErr_Clear()
  br label %done
done:
  call void @release(ptr %key)
  ret {i64, i64} %learnt
slow:
  $fall_back
}
