; How baseline code links a name, at the first run of its instruction. `baseline/tables.py` describes `%table`.
; The frame's site tells which name that is.

; The word for the name. One whose class this thread is initialising has been put aside, and needs no Python.
define {i64, i64} @find_word(ptr %table, ptr %frame, i64 %room) noinline {
  %site = call i64 @word_at(ptr %frame, i64 $frame_site)
  %aside = call ptr @pointer_at(ptr %table, i64 $table_aside)
  %has_none = icmp eq ptr %aside, null
  br i1 %has_none, label %ask, label %look
look:
  %position = lshr i64 %site, $site_offset_bits
  %pair = getelementptr [2 x i64], ptr %aside, i64 %position
  %owner = call i64 @word_at(ptr %pair, i64 0)
  %thread = call i64 @pthread_self()
  %is_own = icmp eq i64 %owner, %thread
  br i1 %is_own, label %found, label %ask
found:
  %word = call i64 @word_at(ptr %pair, i64 1)
  %outcome = call {i64, i64} @returning(i64 %word)
  ret {i64, i64} %outcome
ask:  ; a handler may link at the very limit of the stack, with enough room to ask for the reserve
  %least_room = call i64 @llvm.smax.i64(i64 %room, i64 $linking_room)
  %answer = call {i64, i64} @call_python(ptr %table, ptr %frame, i64 %least_room, i64 %site, i64 0, i64 0)
  ret {i64, i64} %answer
}

; The code of a table, which stands in for the link of each call that has not run yet.
define {i64, i64} @link_and_call($parameters) noinline {
  %answer = call {i64, i64} @find_word(ptr %link, ptr %frame, i64 %room)
  %word = extractvalue {i64, i64} %answer, 0
  %has_failed = icmp eq i64 %word, 0
  br i1 %has_failed, label %failed, label %call
failed:
  ret {i64, i64} %answer
call:
  %target = inttoptr i64 %word to ptr
  $pass_to_target
}

; For an instruction that is no hazard, though linking it runs Python. The references that the code has borrowed are
; `%count` outgoing arguments, after the registers'. They are counted meanwhile. One that has then lost all other owners
; goes to `@known`, which is emptied only at a real hazard.
define {i64, i64} @link_word(ptr %table, ptr %frame, i64 %room, i64 %count) noinline {
start:
  %borrowed = getelementptr i64, ptr %frame, i64 $least_frame
  br label %test
test:
  %index = phi i64 [0, %start], [%next, %hold]
  %holds_all = icmp eq i64 %index, %count
  br i1 %holds_all, label %link, label %hold
hold:
  %held = call ptr @pointer_at(ptr %borrowed, i64 %index)
  call void @retain(ptr %held)
  %next = add i64 %index, 1
  br label %test
link:
  %outcome = call {i64, i64} @find_word(ptr %table, ptr %frame, i64 %room)
  br label %advance
advance:
  %left = phi i64 [%count, %link], [%fewer, %keep], [%fewer, %let_go]
  %is_done = icmp eq i64 %left, 0
  br i1 %is_done, label %done, label %judge
judge:
  %fewer = sub i64 %left, 1
  %object = call ptr @pointer_at(ptr %borrowed, i64 %fewer)
  %is_orphan = call i1 @is_unshared(ptr %object)
  br i1 %is_orphan, label %keep, label %let_go
keep:
  %is_kept = call i1 @try_append(ptr @known, ptr %object)
  br i1 %is_kept, label %let_go, label %advance
let_go:
  call void @release(ptr %object)
  br label %advance
done:
  ret {i64, i64} %outcome
}

define i1 @is_non_null_instance(ptr %object, ptr %class) {
  %is_null = icmp eq ptr %object, @none
  br i1 %is_null, label %no, label %test
no:
  ret i1 false
test:
  %fits = call i1 @is_instance(ptr %object, ptr %class)
  ret i1 %fits
}
