; VarHandle accesses to instance fields, as code for the links of `handles.py`. All else goes to the link's function.
;
; After its kinds, such a link has the handle that it knows, the classes of its receivers, of its values and of the
; site's results, the field's offset, and its width: the bits of an integer, or 0 for a reference.

; The field, or null if the link does not know this handle or the receiver does not fit.
define ptr @handle_field(ptr %words, i64 %handle, i64 %second) {
  %known = call i64 @word_at(ptr %words, i64 $handle_itself)
  %is_known = icmp eq i64 %handle, %known
  br i1 %is_known, label %test, label %none
test:
  %receiver = inttoptr i64 %second to ptr
  %class = call ptr @pointer_at(ptr %words, i64 $handle_receivers)
  %fits = call i1 @is_non_null_instance(ptr %receiver, ptr %class)
  br i1 %fits, label %found, label %none
found:
  %offset = call i64 @word_at(ptr %words, i64 $handle_offset)
  %field = getelementptr i8, ptr %receiver, i64 %offset
  ret ptr %field
none:
  ret ptr null
}

; Whether a word is null, or an instance of one of the link's classes. That class is 0 where any will do.
define i1 @handle_takes(ptr %words, i64 %position, i64 %word) {
  %class = call ptr @pointer_at(ptr %words, i64 %position)
  %takes_any = icmp eq ptr %class, null
  br i1 %takes_any, label %yes, label %test
yes:
  ret i1 true
test:
  %object = inttoptr i64 %word to ptr
  %fits = call i1 @can_cast(ptr %object, ptr %class)
  ret i1 %fits
}

; Each access mode is this with its own flags. One that `%compares` takes the expected value before the new one.
define {i64, i64} @handle_access($parameters, i1 %compares, i1 %writes, i1 %adds) {
  %words = call ptr @words_after_kinds(ptr %link)
  %field = call ptr @handle_field(ptr %words, i64 %first, i64 %second)
  %is_unknown = icmp eq ptr %field, null
  br i1 %is_unknown, label %slow, label %read
read:
  %width = call i64 @word_at(ptr %words, i64 $handle_width)
  %is_reference = icmp eq i64 %width, 0
  br i1 %is_reference, label %read_reference, label %read_integer
read_reference:
  %held = call i64 @word_at(ptr %field, i64 0)
  br label %choose
read_integer:
  %number = call i64 @load_integer(ptr %field)
  br label %choose
choose:
  %old = phi i64 [%held, %read_reference], [%number, %read_integer]
  %is_result = call i1 @handle_takes(ptr %words, i64 $handle_results, i64 %old)
  br i1 %is_result, label %sort, label %slow
sort:
  br i1 %writes, label %take, label %give
give:
  br i1 %is_reference, label %give_reference, label %give_number
give_reference:
  %object = inttoptr i64 %old to ptr
  %borrowed = call {i64, i64} @returning_borrowed(ptr %object)
  ret {i64, i64} %borrowed
give_number:
  %plain = call {i64, i64} @returning(i64 %old)
  ret {i64, i64} %plain
take:
  %is_value = call i1 @handle_takes(ptr %words, i64 $handle_values, i64 %third)
  br i1 %is_value, label %decide, label %slow
decide:
  br i1 %compares, label %compare, label %write
compare:
  %offered = call i64 @argument(ptr %frame, i64 3)
  %is_offer_fit = call i1 @handle_takes(ptr %words, i64 $handle_values, i64 %offered)
  %is_expected = icmp eq i64 %old, %third
  br i1 %is_offer_fit, label %judge, label %slow
judge:
  br i1 %is_expected, label %write, label %differs
differs:
  ret {i64, i64} zeroinitializer
write:
  %new = phi i64 [%third, %decide], [%offered, %judge]
  %kind = call i64 @word_at(ptr %link, i64 $link_result)
  %result = select i1 %compares, i64 1, i64 %old
  %outcome = call {i64, i64} @returning(i64 %result)
  br i1 %is_reference, label %write_reference, label %write_integer
write_reference:
  %former = inttoptr i64 %old to ptr
  %stored = inttoptr i64 %new to ptr
  call void @retain(ptr %stored)
  store ptr %stored, ptr %field
  %is_passed_on = icmp eq i64 %kind, $kind_A
  br i1 %is_passed_on, label %done, label %let_go
let_go:
  call void @release(ptr %former)
  br label %done
write_integer:
  %sum = add i64 %old, %new
  %unused_bits = sub i64 64, %width
  %raised = shl i64 %sum, %unused_bits
  %wrapped = ashr i64 %raised, %unused_bits
  %value = select i1 %adds, i64 %wrapped, i64 %new
  %is_stored = call i1 @store_integer(ptr %field, i64 %value)
  br i1 %is_stored, label %done, label %slow
done:
  ret {i64, i64} %outcome
slow:
  $fall_back
}

define {i64, i64} @handle_get($parameters) noinline {
  %outcome = call {i64, i64} @handle_access($parameters, i1 false, i1 false, i1 false)
  ret {i64, i64} %outcome
}

define {i64, i64} @handle_set($parameters) noinline {
  %outcome = call {i64, i64} @handle_access($parameters, i1 false, i1 true, i1 false)
  ret {i64, i64} %outcome
}

define {i64, i64} @handle_add($parameters) noinline {
  %outcome = call {i64, i64} @handle_access($parameters, i1 false, i1 true, i1 true)
  ret {i64, i64} %outcome
}

define {i64, i64} @handle_compare($parameters) noinline {
  %outcome = call {i64, i64} @handle_access($parameters, i1 true, i1 true, i1 false)
  ret {i64, i64} %outcome
}
