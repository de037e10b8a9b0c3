; From C into the Python function that is in `%cell`, which gets the address of a block. Its answer holds the registers
; of the result, and then 0 to return, a landing to jump to, or $nowhere to sleep for ever.
define $results @enter($integers %integers, $floats %floats, ptr %stack, ptr %cell) {
start:
  %block = alloca {$integers, $floats, ptr}
  store $integers %integers, ptr %block
  %floats_place = getelementptr $integers, ptr %block, i64 1
  store $floats %floats, ptr %floats_place
  %stack_place = getelementptr $floats, ptr %floats_place, i64 1
  store ptr %stack, ptr %stack_place
  %alive = call i32 @Py_IsInitialized()  ; a library's destructors run after Python has ended
  %is_alive = icmp ne i32 %alive, 0
  br i1 %is_alive, label %lock, label %too_late
too_late:
  ret $results zeroinitializer
lock:
  %errno_place = call ptr @__errno_location()
  %errno = load i32, ptr %errno_place
  %held = call i32 @PyGILState_Ensure()
  %function = load ptr, ptr %cell
  call void @Py_IncRef(ptr %function)
  %address = call ptr @PyLong_FromVoidPtr(ptr %block)
  %is_boxed = icmp ne ptr %address, null
  br i1 %is_boxed, label %call, label %failed
call:
  %answer = call ptr @PyObject_CallOneArg(ptr %function, ptr %address)
  call void @Py_DecRef(ptr %address)
  %has_answered = icmp ne ptr %answer, null
  br i1 %has_answered, label %answered, label %failed
failed:
  call void @PyErr_WriteUnraisable(ptr null)
  br label %unlock
answered:
  %words = call ptr @PyBytes_AsString(ptr %answer)
  %given = load $results, ptr %words
  %last = getelementptr $results, ptr %words, i64 1
  %target = load ptr, ptr %last
  call void @Py_DecRef(ptr %answer)
  br label %unlock
unlock:
  %result = phi $results [zeroinitializer, %failed], [%given, %answered]
  %landing = phi ptr [null, %failed], [%target, %answered]
  call void @Py_DecRef(ptr %function)
  call void @PyGILState_Release(i32 %held)
  store i32 %errno, ptr %errno_place
  %how = ptrtoint ptr %landing to i64
  switch i64 %how, label %jump [i64 0, label %return  i64 $nowhere, label %sleep]
return:
  ret $results %result
sleep:
  %status = call i32 @pause()
  br label %sleep
jump:
  call void @_longjmp(ptr %landing, i32 1)
  unreachable
}

declare void @Py_DecRef(ptr)
declare void @Py_IncRef(ptr)
declare i32 @Py_IsInitialized()
declare ptr @PyBytes_AsString(ptr)
declare ptr @PyBytes_FromStringAndSize(ptr, i64)
declare void @PyErr_SetNone(ptr)
declare void @PyErr_WriteUnraisable(ptr)
declare void @PyEval_RestoreThread(ptr)
declare ptr @PyEval_SaveThread()
declare i32 @PyGILState_Ensure()
declare void @PyGILState_Release(i32)
declare ptr @PyLong_FromVoidPtr(ptr)
declare ptr @PyObject_CallOneArg(ptr, ptr)
declare ptr @PyThreadState_Get()
declare ptr @__errno_location()
declare void @_longjmp(ptr, i32)
declare i32 @_setjmp(ptr) returns_twice
declare i32 @pause()
@recursion_error = external global i8
