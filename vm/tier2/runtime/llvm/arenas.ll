; Where Python's allocator gets its arenas (see `huge_pages.py`). This code uses nothing of any VM.

define ptr @map_memory(i64 %size) {
  %mapped = call ptr @mmap(ptr null, i64 %size, i32 $readable_and_writable, i32 $private_memory, i32 -1, i64 0)
  %has_failed = icmp eq ptr %mapped, inttoptr (i64 -1 to ptr)
  %memory = select i1 %has_failed, ptr null, ptr %mapped
  ret ptr %memory
}

; An arena is half a huge page, whose other half waits in `%spare`. Python unmaps each by itself.
define ptr @allocate_arena(ptr %spare, i64 %size) noinline {
  %is_arena = icmp eq i64 %size, $arena_bytes
  br i1 %is_arena, label %take, label %plain
plain:
  %memory = call ptr @map_memory(i64 %size)
  ret ptr %memory
take:
  %waiting = atomicrmw xchg ptr %spare, ptr null seq_cst
  %has_none = icmp eq ptr %waiting, null
  br i1 %has_none, label %map, label %taken
taken:
  ret ptr %waiting
map:
  %twice = shl i64 $huge_page_bytes, 1
  %region = call ptr @map_memory(i64 %twice)
  %has_failed = icmp eq ptr %region, null
  br i1 %has_failed, label %plain, label %align
align:
  %address = ptrtoint ptr %region to i64
  %after = urem i64 %address, $huge_page_bytes
  %before = sub i64 $huge_page_bytes, %after
  %page = getelementptr i8, ptr %region, i64 %before
  %half = getelementptr i8, ptr %page, i64 $arena_bytes
  %end = getelementptr i8, ptr %page, i64 $huge_page_bytes
  %front_status = call i32 @munmap(ptr %region, i64 %before)
  %back_status = call i32 @munmap(ptr %end, i64 %after)
  %advice_status = call i32 @madvise(ptr %page, i64 $huge_page_bytes, i32 $huge_page_advice)
  store atomic ptr %half, ptr %spare seq_cst, align 8
  ret ptr %page
}
