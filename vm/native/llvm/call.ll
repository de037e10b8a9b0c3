; From Python into C: `call(JNIEnv, function, *values)`. `%self` is a tuple of a plan and of `conclude(env, result)`, which
; is needed only if the result is a reference or C code has used the JNIEnv. References get a frame of handles.
define ptr @call(ptr %self, ptr %arguments, i64 %given) {
start:
  %conclusion = alloca [2 x ptr]
  %state = call ptr @PyThreadState_Get()
  %counter = getelementptr i8, ptr %state, i64 $room_offset
  %room = load i32, ptr %counter
  %has_room = icmp sge i32 %room, $least_room
  br i1 %has_room, label %begin, label %overflow
overflow:
  call void @PyErr_SetNone(ptr @recursion_error)
  ret ptr null
begin:
  %plan_bytes = call ptr @PyTuple_GetItem(ptr %self, i64 0)
  %plan = call ptr @PyBytes_AsString(ptr %plan_bytes)
  %block_words = call i64 @word(ptr %plan, i64 1)
  %block = alloca i64, i64 %block_words
  %env = call ptr @address_argument(ptr %arguments, i64 0)
  %function = call ptr @address_argument(ptr %arguments, i64 1)
  %held = call ptr @pointer(ptr %env, i64 $env_held)
  %base = call i64 @PyList_Size(ptr %held)
  %outer_base = call i64 @word(ptr %env, i64 $env_base)
  call void @set(ptr %env, i64 $env_base, i64 %base)
  call void @set(ptr %env, i64 $env_was_used, i64 0)
  %values = getelementptr ptr, ptr %arguments, i64 2
  store ptr %env, ptr %block  ; the first argument, unless the plan has another
  call void @set(ptr %block, i64 $result_address, i64 0)
  call void @fill(ptr %block, ptr %plan, ptr %values, ptr %held)
  %error = call ptr @PyErr_Occurred()
  %is_filled = icmp eq ptr %error, null
  br i1 %is_filled, label %cross, label %end
cross:
  %outer_landing = call i64 @word(ptr %env, i64 $env_landing)
  %saved = call ptr @PyEval_SaveThread()
  call void @run(ptr %function, ptr %block, i64 %block_words, ptr %env)
  call void @PyEval_RestoreThread(ptr %state)
  call void @set(ptr %env, i64 $env_landing, i64 %outer_landing)
  %step = call {i64, i64} @step(ptr %plan, i64 -1)
  %kind = extractvalue {i64, i64} %step, 0
  %index = extractvalue {i64, i64} %step, 1
  %place = getelementptr i64, ptr %block, i64 %index
  %value = call ptr @box(ptr %place, i64 %kind)
  %uses = call i64 @word(ptr %env, i64 $env_was_used)
  %was_used = icmp ne i64 %uses, 0
  %is_reference = icmp eq i64 %kind, $kind_L
  %is_boxed = icmp ne ptr %value, null
  %has_more = or i1 %was_used, %is_reference
  %concludes = and i1 %has_more, %is_boxed
  br i1 %concludes, label %conclude, label %end
conclude:
  call void @set(ptr %env, i64 $env_base, i64 %base)  ; C code need not pop the frames that it has pushed
  %owner = call ptr @pointer(ptr %env, i64 $env_owner)
  %second = getelementptr ptr, ptr %conclusion, i64 1
  store ptr %owner, ptr %conclusion
  store ptr %value, ptr %second
  %concluder = call ptr @PyTuple_GetItem(ptr %self, i64 1)
  %concluded = call ptr @PyObject_Vectorcall(ptr %concluder, ptr %conclusion, i64 2, ptr null)
  call void @Py_DecRef(ptr %value)
  br label %end
end:
  %result = phi ptr [null, %begin], [%value, %cross], [%concluded, %conclude]
  %status = call i32 @PyList_SetSlice(ptr %held, i64 %base, i64 u0x7FFFFFFFFFFFFFFF, ptr null)
  call void @set(ptr %env, i64 $env_base, i64 %outer_base)
  call void @set(ptr %env, i64 $env_was_used, i64 1)  ; by any call that this one is inside
  ret ptr %result
}

define ptr @address_argument(ptr %arguments, i64 %position) {
  %value = call ptr @pointer(ptr %arguments, i64 %position)
  %word = call i64 @PyLong_AsUnsignedLongLongMask(ptr %value)
  %address = inttoptr i64 %word to ptr
  ret ptr %address
}

define void @fill(ptr %block, ptr %plan, ptr %values, ptr %held) {
start:
  %count = load i64, ptr %plan
  br label %test
test:
  %position = phi i64 [0, %start], [%next, %store]
  %is_done = icmp eq i64 %position, %count
  br i1 %is_done, label %done, label %take
take:
  %value = call ptr @pointer(ptr %values, i64 %position)
  %step = call {i64, i64} @step(ptr %plan, i64 %position)
  %kind = extractvalue {i64, i64} %step, 0
  %index = extractvalue {i64, i64} %step, 1
  %is_reference = icmp eq i64 %kind, $kind_L
  br i1 %is_reference, label %reference, label %number
number:
  %unboxed = call i64 @unbox(ptr %value, i64 %kind)
  br label %store
reference:
  %is_null = icmp eq ptr %value, @none
  br i1 %is_null, label %store, label %hold
hold:
  %slot = call i64 @PyList_Size(ptr %held)
  %status = call i32 @PyList_Append(ptr %held, ptr %value)
  %shifted = shl i64 %slot, 2
  %handle = or i64 %shifted, $local
  br label %store
store:
  %word = phi i64 [%unboxed, %number], [0, %reference], [%handle, %hold]
  call void @set(ptr %block, i64 %index, i64 %word)
  %next = add i64 %position, 1
  br label %test
done:
  ret void
}

; Without the interpreter lock. The answer takes the place of the block's first words. The calls are as if variadic, which
; on x86-64 also tells the callee how many floating-point registers there are.
define void @run(ptr %function, ptr %block, i64 %block_words, ptr %env) noinline {
start:
  %jump = alloca [64 x i64], align 16  ; more than a jmp_buf
  %landing = ptrtoint ptr %jump to i64
  call void @set(ptr %env, i64 $env_landing, i64 %landing)
  %jumps = call i32 @_setjmp(ptr %jump) returns_twice
  %has_landed = icmp ne i32 %jumps, 0
  br i1 %has_landed, label %done, label %load
load:
  %integers = load $integers, ptr %block
  %floats_place = getelementptr $integers, ptr %block, i64 1
  %floats = load $floats, ptr %floats_place
  %out = call ptr @pointer(ptr %block, i64 $result_address)
  %stack = getelementptr i64, ptr %block, i64 $stack
  %stack_words = sub i64 %block_words, $stack
  %is_short = icmp slt i64 %stack_words, $few_stack_words
  br i1 %is_short, label %short, label %long
short:
  %few = call $results (...) %function($integers %integers, $floats %floats, ptr byval([$few_stack_words x i64]) %stack)
  br label %returned
long:
  %many = call $results @run_long(ptr %function, $integers %integers, $floats %floats, ptr %out, ptr %stack)
  br label %returned
returned:
  %result = phi $results [%few, %short], [%many, %long]
  store $results %result, ptr %block
  %errno_place = call ptr @__errno_location()
  %errno = load i32, ptr %errno_place
  %after = getelementptr $results, ptr %block, i64 1
  store i32 %errno, ptr %after
  br label %done
done:
  ret void
}

; Apart, so that other calls do not pay for its stack.
define $results @run_long(ptr %function, $integers %integers, $floats %floats, ptr %out, ptr %stack) noinline {
  %is_in_registers = icmp eq ptr %out, null
  br i1 %is_in_registers, label %direct, label %indirect
direct:
  %result = call $results (...) %function($integers %integers, $floats %floats, ptr byval([$most_stack_words x i64]) %stack)
  ret $results %result
indirect:
  call void %function(ptr sret(i8) %out, $integers %integers, $floats %floats, ptr byval([$most_stack_words x i64]) %stack)
  ret $results zeroinitializer
}
