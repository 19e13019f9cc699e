define void @gains_inside_an_index(ptr addrspace(3) %tile, i32 %x) "target-cpu"="gfx942" {
  %next = add i32 %x, 4
  br label %later
later:
  %at = getelementptr i32, ptr addrspace(3) %tile, i32 %next
  store volatile i32 1, ptr addrspace(3) %at
  ret void
}

define void @gains_from_another_block(ptr addrspace(3) %tile) "target-cpu"="gfx942" {
  %at = getelementptr i8, ptr addrspace(3) %tile, i32 64
  br label %later
later:
  store volatile i32 1, ptr addrspace(3) %at
  ret void
}

; The sum has no flag, but the shift leaves it room.
define void @gains_from_a_sum_that_cannot_wrap(ptr addrspace(1) %row, i32 %x) "target-cpu"="gfx942" {
  %half = ashr i32 %x, 1
  %next = add i32 %half, 4
  %wide = sext i32 %next to i64
  %at = getelementptr i32, ptr addrspace(1) %row, i64 %wide
  store volatile i32 1, ptr addrspace(1) %at
  ret void
}

define void @unsafe_where_the_sum_wraps(ptr addrspace(1) %row, i32 %x) "target-cpu"="gfx942" {
  %next = add i32 %x, 4
  %wide = zext i32 %next to i64
  %at = getelementptr i32, ptr addrspace(1) %row, i64 %wide
  store volatile i32 1, ptr addrspace(1) %at
  ret void
}

define void @unsafe_below_zero(ptr addrspace(1) %row, i32 %x) "target-cpu"="gfx942" {
  %half = lshr i32 %x, 1
  %previous = add i32 %half, -4
  %wide = zext i32 %previous to i64
  %at = getelementptr i32, ptr addrspace(1) %row, i64 %wide
  store volatile i32 1, ptr addrspace(1) %at
  ret void
}

define void @unsafe_past_the_sign(ptr addrspace(1) %row, i32 %x) "target-cpu"="gfx942" {
  %half = lshr i32 %x, 1
  %next = add i32 %half, 4
  %wide = sext i32 %next to i64
  %at = getelementptr i32, ptr addrspace(1) %row, i64 %wide
  store volatile i32 1, ptr addrspace(1) %at
  ret void
}
