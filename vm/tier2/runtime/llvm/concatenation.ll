; String concatenation, as code for the links of `concatenation.py`. It takes Latin-1 strings, integers and chars, and
; short results. All else goes to the link's function.

; The bytes of one piece and their number, which is negative for a piece that is left to Python.
define {ptr, i64} @piece_text(ptr %words, ptr %piece, ptr %frame, ptr %scratch_end) {
start:
  %kind = call i64 @word_at(ptr %piece, i64 0)
  %operand = call i64 @word_at(ptr %piece, i64 1)
  %is_constant = icmp eq i64 %kind, $piece_constant
  %constant = inttoptr i64 %operand to ptr
  br i1 %is_constant, label %bytes, label %argument
argument:
  %word = call i64 @argument(ptr %frame, i64 %operand)
  %string = inttoptr i64 %word to ptr
  switch i64 %kind, label %reference [i64 $piece_integer, label %integer  i64 $piece_char, label %char]
reference:
  %type = call ptr @type_of(ptr %string)
  %string_type = call ptr @pointer_at(ptr %words, i64 $concatenation_type)
  %is_string = icmp eq ptr %type, %string_type
  br i1 %is_string, label %decode, label %refuse
decode:
  %coder_offset = call i64 @word_at(ptr %words, i64 $concatenation_coder)
  %coder_field = getelementptr i8, ptr %string, i64 %coder_offset
  %coder = call i64 @load_integer(ptr %coder_field)
  %value_offset = call i64 @word_at(ptr %words, i64 $concatenation_value)
  %value_field = getelementptr i8, ptr %string, i64 %value_offset
  %value = load ptr, ptr %value_field
  %is_latin1 = icmp eq i64 %coder, 0
  %is_constructed = icmp ne ptr %value, @none
  %is_usual = and i1 %is_latin1, %is_constructed
  br i1 %is_usual, label %unwrap, label %refuse
unwrap:
  %own = call ptr @data_of(ptr %value)
  br label %bytes
bytes:
  %data = phi ptr [%constant, %start], [%own, %unwrap]
  %items = call ptr @items_of(ptr %data)
  %length = call i64 @length_of(ptr %data)
  br label %done
char:
  %only = getelementptr i8, ptr %scratch_end, i64 -1
  %narrow = trunc i64 %word to i8
  store i8 %narrow, ptr %only
  %fits = icmp ult i64 %word, 256
  br i1 %fits, label %done, label %refuse
integer:
  %count = call i64 @write_decimal(i64 %word, ptr %scratch_end)
  %back = sub i64 0, %count
  %digits = getelementptr i8, ptr %scratch_end, i64 %back
  br label %done
refuse:
  ret {ptr, i64} {ptr null, i64 -1}
done:
  %text = phi ptr [%items, %bytes], [%only, %char], [%digits, %integer]
  %size = phi i64 [%length, %bytes], [1, %char], [%count, %integer]
  %half = insertvalue {ptr, i64} undef, ptr %text, 0
  %both = insertvalue {ptr, i64} %half, i64 %size, 1
  ret {ptr, i64} %both
}

; Writes backwards from `%end`, and gives the number of characters.
define i64 @write_decimal(i64 %number, ptr %end) {
start:
  %magnitude = call i64 @llvm.abs.i64(i64 %number, i1 false)
  br label %write
write:
  %rest = phi i64 [%magnitude, %start], [%tens, %write]
  %at = phi i64 [-1, %start], [%before, %write]
  %tens = udiv i64 %rest, 10
  %units = urem i64 %rest, 10
  %digit = trunc i64 %units to i8
  %character = add i8 %digit, 48
  %place = getelementptr i8, ptr %end, i64 %at
  store i8 %character, ptr %place
  %before = sub i64 %at, 1
  %is_last = icmp eq i64 %tens, 0
  br i1 %is_last, label %sign, label %write
sign:
  %sign_place = getelementptr i8, ptr %end, i64 %before
  store i8 45, ptr %sign_place
  %is_negative = icmp slt i64 %number, 0
  %first = select i1 %is_negative, i64 %before, i64 %at
  %count = sub i64 0, %first
  ret i64 %count
}

define {i64, i64} @concatenate($parameters) noinline {
start:
  %buffer = alloca [$longest_concatenation x i8]
  %scratch = alloca [24 x i8]
  %scratch_end = getelementptr i8, ptr %scratch, i64 24
  call void @spill_registers(ptr %frame, i64 %first, i64 %second, i64 %third)
  %words = call ptr @words_after_kinds(ptr %link)
  %pieces = getelementptr i64, ptr %words, i64 $concatenation_pieces
  br label %test
test:
  %piece = phi ptr [%pieces, %start], [%next, %append]
  %length = phi i64 [0, %start], [%longer, %append]
  %kind = call i64 @word_at(ptr %piece, i64 0)
  %is_complete = icmp eq i64 %kind, $piece_end
  br i1 %is_complete, label %allocate, label %measure
measure:
  %both = call {ptr, i64} @piece_text(ptr %words, ptr %piece, ptr %frame, ptr %scratch_end)
  %size = extractvalue {ptr, i64} %both, 1
  %space = sub i64 $longest_concatenation, %length
  %fits = icmp ule i64 %size, %space
  br i1 %fits, label %append, label %slow
append:
  %text = extractvalue {ptr, i64} %both, 0
  %place = getelementptr i8, ptr %buffer, i64 %length
  call void @llvm.memmove.p0.p0.i64(ptr %place, ptr %text, i64 %size, i1 false)
  %longer = add i64 %length, %size
  %next = getelementptr i64, ptr %piece, i64 2
  br label %test
allocate:
  %array_link = call ptr @pointer_at(ptr %words, i64 $concatenation_arrays)
  %new_array = call {i64, i64} @new_array(ptr %array_link, ptr %frame, i64 %room, i64 %length, i64 0, i64 0)
  %array_word = extractvalue {i64, i64} %new_array, 0
  %array = inttoptr i64 %array_word to ptr
  %array_error = extractvalue {i64, i64} %new_array, 1
  %has_array = icmp eq i64 %array_error, 0
  br i1 %has_array, label %fill, label %no_array
no_array:
  ret {i64, i64} %new_array
fill:
  %data = call ptr @data_of(ptr %array)
  %items = call ptr @items_of(ptr %data)
  call void @llvm.memmove.p0.p0.i64(ptr %items, ptr %buffer, i64 %length, i1 false)
  %string_link = call ptr @pointer_at(ptr %words, i64 $concatenation_strings)
  %new_string = call {i64, i64} @new_object(ptr %string_link, ptr %frame, i64 %room, i64 0, i64 0, i64 0)
  %string_error = extractvalue {i64, i64} %new_string, 1
  %has_string = icmp eq i64 %string_error, 0
  br i1 %has_string, label %wrap, label %no_string
no_string:
  call void @release(ptr %array)
  ret {i64, i64} %new_string
wrap:
  %string_word = extractvalue {i64, i64} %new_string, 0
  %string = inttoptr i64 %string_word to ptr
  %value_offset = call i64 @word_at(ptr %words, i64 $concatenation_value)
  %value_field = getelementptr i8, ptr %string, i64 %value_offset
  call void @give_to_field(ptr %value_field, ptr %array)
  ret {i64, i64} %new_string
slow:
  $fall_back
}
