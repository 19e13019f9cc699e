define void @gains(i32 noundef %x) {
  %m = and i32 %x, 1020
  br label %later
later:
  %f = freeze i32 %m
  %base = inttoptr i32 %f to ptr addrspace(5)
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}

; The sum may be poison, which freezes to anything.
define void @unsafe(i32 noundef %x) {
  %s = add nuw i32 %x, 8
  %m = and i32 %s, 1020
  br label %later
later:
  %f = freeze i32 %m
  %base = inttoptr i32 %f to ptr addrspace(5)
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}
