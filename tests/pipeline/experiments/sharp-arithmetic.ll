define void @gains(i32 %x, i32 %y) {
  %bits = and i32 %y, 15
  %w = call i32 @llvm.amdgcn.ubfe.i32(i32 %x, i32 3, i32 %bits)
  %base = inttoptr i32 %w to ptr addrspace(5)
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}

define void @unsafe(i32 %x, i32 %y) {
  %a = lshr i32 %x, 1
  %b = lshr i32 %y, 1
  %v = add i32 %a, %b
  %base = inttoptr i32 %v to ptr addrspace(5)
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}
