; A C function of any type. Each callback is a copy of this, with a cell of its own.
define $results @thunk($integers %integers, $floats %floats, ptr byval([$most_stack_words x i64]) %stack) {
  %out = call i64 asm sideeffect "", "={$result_register}"()  ; only a function with no other result could name it
  %result = call $results @enter($integers %integers, $floats %floats, i64 %out, ptr %stack, ptr @cell)
  ret $results %result
}

declare $results @enter($integers, $floats, i64, ptr, ptr)
@cell = external global [2 x ptr]
