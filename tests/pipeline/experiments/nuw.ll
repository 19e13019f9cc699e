define void @gains(ptr addrspace(5) %p) {
  %at = getelementptr nuw i8, ptr addrspace(5) %p, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}

define void @gains_in_lds(ptr addrspace(3) %p) "target-cpu"="tahiti" {
  %at = getelementptr nuw i8, ptr addrspace(3) %p, i32 4
  store volatile i32 1, ptr addrspace(3) %at
  ret void
}

define void @unsafe(i32 %x) {
  %sum = add nsw i32 %x, 4
  %at = inttoptr i32 %sum to ptr addrspace(5)
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}

define void @unsafe_when_merged(ptr addrspace(5) %p) {
  %base = getelementptr i8, ptr addrspace(5) %p, i32 8
  %at = getelementptr nuw i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}
