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
