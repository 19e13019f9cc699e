; LLVM restates only the leading zeros of %s.
define void @gains(i32 %x) {
  %m = and i32 %x, 255
  %s = shl i32 %m, 3
  br label %later
later:
  %o = or i32 %s, 4
  %at = inttoptr i32 %o to ptr addrspace(5)
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}

define void @unsafe(i32 %x) {
  %m = and i32 %x, 255
  %s = shl i32 %m, 2
  br label %later
later:
  %o = or i32 %s, 4
  %at = inttoptr i32 %o to ptr addrspace(5)
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}
