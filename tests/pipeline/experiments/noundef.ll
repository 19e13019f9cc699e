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

; The promise comes after a call that may not return, so the argument may be poison before it.
define void @unproved_before_the_promise(i32 range(i32 0, 100) %x, ptr addrspace(1) %out) {
  %frozen = freeze i32 %x
  %base = inttoptr i32 %frozen to ptr addrspace(5)
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store i32 1, ptr addrspace(5) %at
  call void @llvm.amdgcn.s.sethalt(i32 1)
  %defined = call noundef i32 @llvm.expect.i32(i32 %x, i32 0)
  store i32 %defined, ptr addrspace(1) %out
  ret void
}
