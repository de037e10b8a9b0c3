; Between Python's values and the words of a block. A plan, which `registers.py` describes, says which goes where.

define i64 @word(ptr %words, i64 %index) {
  %place = getelementptr i64, ptr %words, i64 %index
  %word = load i64, ptr %place
  ret i64 %word
}

define ptr @pointer(ptr %words, i64 %index) {
  %place = getelementptr ptr, ptr %words, i64 %index
  %pointer = load ptr, ptr %place
  ret ptr %pointer
}

define void @set(ptr %words, i64 %index, i64 %word) {
  %place = getelementptr i64, ptr %words, i64 %index
  store i64 %word, ptr %place
  ret void
}

; The kind and the word of the value at a position. The result's is -1.
define {i64, i64} @step(ptr %plan, i64 %position) {
  %steps = getelementptr i64, ptr %plan, i64 4
  %place = getelementptr {i64, i64}, ptr %steps, i64 %position
  %step = load {i64, i64}, ptr %place
  ret {i64, i64} %step
}

; An owned value, or null if there is no memory for it.
define ptr @box(ptr %place, i64 %kind) noinline {
start:
  %word = load i64, ptr %place
  switch i64 %kind, label %unsigned [
    i64 $kind_Z, label %boolean   i64 $kind_B, label %byte      i64 $kind_C, label %char    i64 $kind_S, label %short
    i64 $kind_I, label %int       i64 $kind_J, label %integer   i64 $kind_F, label %float   i64 $kind_D, label %double
    i64 $kind_V, label %nothing   i64 $kind_O, label %owner     i64 $kind_P, label %address i64 $kind_A, label %answer]
boolean:
  %low = and i64 %word, 255
  %truth = call i64 @llvm.umin.i64(i64 %low, i64 1)
  br label %integer
char:
  %unit = and i64 %word, 65535
  br label %integer
byte:
  br label %extend
short:
  br label %extend
int:
  br label %extend
extend:
  %spare_bits = phi i64 [56, %byte], [48, %short], [32, %int]
  %high = shl i64 %word, %spare_bits
  %extended = ashr i64 %high, %spare_bits
  br label %integer
address:
  %where = ptrtoint ptr %place to i64
  br label %integer
integer:
  %number = phi i64 [%word, %start], [%truth, %boolean], [%unit, %char], [%extended, %extend], [%where, %address]
  %signed = call ptr @PyLong_FromLongLong(i64 %number)
  ret ptr %signed
unsigned:
  %natural = call ptr @PyLong_FromUnsignedLongLong(i64 %word)
  ret ptr %natural
float:
  %narrow = load float, ptr %place
  %widened = fpext float %narrow to double
  br label %real
double:
  %wide = load double, ptr %place
  br label %real
real:
  %value = phi double [%widened, %float], [%wide, %double]
  %boxed = call ptr @PyFloat_FromDouble(double %value)
  ret ptr %boxed
answer:
  %bytes = call ptr @PyBytes_FromStringAndSize(ptr %place, i64 $answer_bytes)
  ret ptr %bytes
owner:
  %env = load ptr, ptr %place
  call void @set(ptr %env, i64 $env_was_used, i64 1)
  %environment = call ptr @pointer(ptr %env, i64 $env_owner)
  br label %borrowed
nothing:
  br label %borrowed
borrowed:
  %object = phi ptr [%environment, %owner], [@none, %nothing]
  call void @Py_IncRef(ptr %object)
  ret ptr %object
}

; An integer is extended to the whole word, which C compilers rely on. A value of another type sets Python's error.
define i64 @unbox(ptr %value, i64 %kind) noinline {
  switch i64 %kind, label %integer [i64 $kind_F, label %float  i64 $kind_D, label %double]
integer:
  %word = call i64 @PyLong_AsUnsignedLongLongMask(ptr %value)
  ret i64 %word
float:
  %real = call double @PyFloat_AsDouble(ptr %value)
  %narrow = fptrunc double %real to float
  %half = bitcast float %narrow to i32
  %low = zext i32 %half to i64
  ret i64 %low
double:
  %wide = call double @PyFloat_AsDouble(ptr %value)
  %bits = bitcast double %wide to i64
  ret i64 %bits
}

@bytes_type = external global i8
@none = external global i8
@recursion_error = external global i8
declare void @Py_DecRef(ptr)
declare void @Py_IncRef(ptr)
declare i32 @Py_IsInitialized()
declare ptr @PyBytes_AsString(ptr)
declare ptr @PyBytes_FromStringAndSize(ptr, i64)
declare void @PyErr_Clear()
declare ptr @PyErr_Occurred()
declare void @PyErr_SetNone(ptr)
declare void @PyErr_WriteUnraisable(ptr)
declare void @PyEval_RestoreThread(ptr)
declare ptr @PyEval_SaveThread()
declare double @PyFloat_AsDouble(ptr)
declare ptr @PyFloat_FromDouble(double)
declare i32 @PyGILState_Ensure()
declare void @PyGILState_Release(i32)
declare i32 @PyList_Append(ptr, ptr)
declare i32 @PyList_SetSlice(ptr, i64, i64, ptr)
declare i64 @PyList_Size(ptr)
declare i64 @PyLong_AsUnsignedLongLongMask(ptr)
declare ptr @PyLong_FromLongLong(i64)
declare ptr @PyLong_FromUnsignedLongLong(i64)
declare ptr @PyObject_Vectorcall(ptr, ptr, i64, ptr)
declare ptr @PyThreadState_Get()
declare ptr @PyTuple_GetItem(ptr, i64)
declare ptr @__errno_location()
declare void @_longjmp(ptr, i32)
declare i32 @_setjmp(ptr) returns_twice
declare i32 @pause()
declare i64 @llvm.umin.i64(i64, i64)
