; From Python into C, with $stack_words words on the stack. Python's bytes hold the function, the address of the thread's
; landing, and a block. The answer holds the registers of the result, and errno.
define ptr @call$stack_words(ptr %self, ptr %bytes) {
start:
  %jump = alloca [64 x i64], align 16  ; more than a jmp_buf
  %answer = alloca {$results, i64}
  %state = call ptr @PyThreadState_Get()
  %counter = getelementptr i8, ptr %state, i64 $room_offset
  %room = load i32, ptr %counter
  %has_room = icmp sge i32 %room, $least_room
  br i1 %has_room, label %leave, label %overflow
overflow:
  call void @PyErr_SetNone(ptr @recursion_error)
  ret ptr null
leave:
  %words = call ptr @PyBytes_AsString(ptr %bytes)
  %landing_place = getelementptr ptr, ptr %words, i64 1
  %landing = load ptr, ptr %landing_place
  %outer = load ptr, ptr %landing
  store ptr %jump, ptr %landing
  %saved = call ptr @PyEval_SaveThread()
  %jumps = call i32 @_setjmp(ptr %jump) returns_twice
  %has_landed = icmp ne i32 %jumps, 0
  br i1 %has_landed, label %return, label %run
run:
  %function = load ptr, ptr %words
  %integers_place = getelementptr i64, ptr %words, i64 2
  %integers = load $integers, ptr %integers_place
  %floats_place = getelementptr $integers, ptr %integers_place, i64 1
  %floats = load $floats, ptr %floats_place
  %stack = getelementptr $floats, ptr %floats_place, i64 1
  ; As if variadic, which on x86-64 also tells the callee how many floating-point registers there are.
  %result = call $results (...) %function($integers %integers, $floats %floats, ptr byval([$stack_words x i64]) %stack)
  store $results %result, ptr %answer
  %errno_place = call ptr @__errno_location()
  %errno = load i32, ptr %errno_place
  %last = getelementptr $results, ptr %answer, i64 1
  store i32 %errno, ptr %last
  br label %return
return:
  call void @PyEval_RestoreThread(ptr %state)
  store ptr %outer, ptr %landing
  %made = call ptr @PyBytes_FromStringAndSize(ptr %answer, i64 $answer_bytes)
  ret ptr %made
}
