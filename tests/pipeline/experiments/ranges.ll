define void @gains(i32 range(i32 0, 100) %x) {
  %base = inttoptr i32 %x to ptr addrspace(5)
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}

define void @unsafe(i32 range(i32 -8, 100) %x) {
  %base = inttoptr i32 %x to ptr addrspace(5)
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}

define void @unsafe_for_a_twin_without_the_range(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %ranged = load i32, ptr addrspace(1) %in, !range !{i32 0, i32 100}
  %base = load ptr addrspace(5), ptr addrspace(1) %in
  store i32 %ranged, ptr addrspace(1) %out
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}
