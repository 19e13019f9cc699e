define void @gains(ptr addrspace(5) sret([8 x i32]) %p) {
  br label %later
later:
  %at = getelementptr i8, ptr addrspace(5) %p, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}

define void @unsafe(ptr addrspace(5) %p) {
  br label %later
later:
  %at = getelementptr i8, ptr addrspace(5) %p, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}
