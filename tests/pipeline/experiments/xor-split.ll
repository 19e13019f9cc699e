define void @gains(ptr addrspace(3) %tile, i32 %lane) "target-cpu"="gfx942" {
  %row = and i32 %lane, 240
  %x = xor i32 %row, 1040
  %at = getelementptr i8, ptr addrspace(3) %tile, i32 %x
  store volatile i32 1, ptr addrspace(3) %at
  ret void
}

define void @gains_in_another_block(ptr addrspace(3) %tile, i32 %lane) "target-cpu"="gfx942" {
  %row = and i32 %lane, 240
  %x = xor i32 %row, 1040
  %at = getelementptr i8, ptr addrspace(3) %tile, i32 %x
  br label %later
later:
  store volatile i32 1, ptr addrspace(3) %at
  ret void
}

define void @unproved_when_all_bits_overlap(ptr addrspace(3) %tile, i32 %lane) "target-cpu"="gfx942" {
  %row = and i32 %lane, 1264
  %x = xor i32 %row, 1040
  %at = getelementptr i8, ptr addrspace(3) %tile, i32 %x
  store volatile i32 1, ptr addrspace(3) %at
  ret void
}

define void @unproved_with_a_sign_check(ptr addrspace(3) %tile, i32 %lane) "target-cpu"="tahiti" {
  %row = and i32 %lane, 240
  %x = xor i32 %row, 1040
  %at = getelementptr i8, ptr addrspace(3) %tile, i32 %x
  store volatile i32 1, ptr addrspace(3) %at
  ret void
}
