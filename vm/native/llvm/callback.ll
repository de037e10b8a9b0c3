; From C into Python. `%cell` has a function and the address of its plan.
define $results @enter($integers %integers, $floats %floats, i64 %out, ptr %stack, ptr %cell) {
start:
  %block = alloca {$integers, $floats, i64, ptr}
  %answer = alloca {$results, i64}
  store $integers %integers, ptr %block
  %floats_place = getelementptr $integers, ptr %block, i64 1
  store $floats %floats, ptr %floats_place
  call void @set(ptr %block, i64 $result_address, i64 %out)
  %stack_place = getelementptr i64, ptr %block, i64 $stack
  store ptr %stack, ptr %stack_place
  store {$results, i64} zeroinitializer, ptr %answer
  %alive = call i32 @Py_IsInitialized()  ; a library's destructors run after Python has ended
  %is_alive = icmp ne i32 %alive, 0
  br i1 %is_alive, label %lock, label %return
lock:
  %errno_place = call ptr @__errno_location()
  %errno = load i32, ptr %errno_place
  %held = call i32 @PyGILState_Ensure()
  call void @call_python(ptr %cell, ptr %block, ptr %stack, ptr %answer)
  call void @PyGILState_Release(i32 %held)
  store i32 %errno, ptr %errno_place
  %landing = call i64 @word(ptr %answer, i64 $last_word)
  switch i64 %landing, label %jump [i64 0, label %return  i64 $nowhere, label %sleep]
return:
  %result = load $results, ptr %answer
  ret $results %result
sleep:
  %status = call i32 @pause()
  br label %sleep
jump:
  %buffer = inttoptr i64 %landing to ptr
  call void @_longjmp(ptr %buffer, i32 1)
  unreachable
}

; The function gives the result, None for zeros, or as bytes a whole answer. It is not meant to raise.
define void @call_python(ptr %cell, ptr %block, ptr %stack, ptr %answer) noinline {
start:
  %function = call ptr @pointer(ptr %cell, i64 0)
  call void @Py_IncRef(ptr %function)
  %plan = call ptr @pointer(ptr %cell, i64 1)
  %result_step = call {i64, i64} @step(ptr %plan, i64 -1)
  %count = load i64, ptr %plan
  %values = alloca ptr, i64 %count
  %before_stack = getelementptr i64, ptr %stack, i64 -$stack
  br label %test
test:
  %position = phi i64 [0, %start], [%next, %take]
  %has_all = icmp eq i64 %position, %count
  br i1 %has_all, label %boxed, label %take
take:
  %step = call {i64, i64} @step(ptr %plan, i64 %position)
  %kind = extractvalue {i64, i64} %step, 0
  %index = extractvalue {i64, i64} %step, 1
  %is_register = icmp ult i64 %index, $stack
  %words = select i1 %is_register, ptr %block, ptr %before_stack
  %place = getelementptr i64, ptr %words, i64 %index
  %value = call ptr @box(ptr %place, i64 %kind)
  %slot = getelementptr ptr, ptr %values, i64 %position
  store ptr %value, ptr %slot
  %next = add i64 %position, 1
  br label %test
boxed:
  %error = call ptr @PyErr_Occurred()
  %is_ready = icmp eq ptr %error, null
  br i1 %is_ready, label %call, label %settle
call:
  %given = call ptr @PyObject_Vectorcall(ptr %function, ptr %values, i64 %count, ptr null)
  br label %settle
settle:
  %result = phi ptr [null, %boxed], [%given, %call]
  call void @answer_with(ptr %answer, ptr %result, {i64, i64} %result_step)
  call void @Py_DecRef(ptr %result)
  call void @Py_DecRef(ptr %function)
  br label %more
more:
  %left = phi i64 [%count, %settle], [%fewer, %drop]
  %is_done = icmp eq i64 %left, 0
  br i1 %is_done, label %done, label %drop
drop:
  %fewer = sub i64 %left, 1
  %used = call ptr @pointer(ptr %values, i64 %fewer)
  call void @Py_DecRef(ptr %used)
  br label %more
done:
  ret void
}

define void @answer_with(ptr %answer, ptr %result, {i64, i64} %step) {
  %has_failed = icmp eq ptr %result, null
  br i1 %has_failed, label %failed, label %given
failed:
  call void @PyErr_WriteUnraisable(ptr null)
  ret void
given:
  %is_none = icmp eq ptr %result, @none
  br i1 %is_none, label %zeros, label %something
zeros:
  ret void
something:
  %type_place = getelementptr i8, ptr %result, i64 $object_type
  %type = load ptr, ptr %type_place
  %is_whole = icmp eq ptr %type, @bytes_type
  br i1 %is_whole, label %whole, label %single
whole:
  %bytes = call ptr @PyBytes_AsString(ptr %result)
  %words = load {$results, i64}, ptr %bytes
  store {$results, i64} %words, ptr %answer
  ret void
single:
  %kind = extractvalue {i64, i64} %step, 0
  %index = extractvalue {i64, i64} %step, 1
  %word = call i64 @unbox(ptr %result, i64 %kind)
  call void @set(ptr %answer, i64 %index, i64 %word)
  call void @PyErr_Clear()  ; C code that asks for the wrong type gets junk, as from HotSpot
  ret void
}
