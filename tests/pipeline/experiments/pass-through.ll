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

; Two lanes may have different values, so their difference may be negative.
define void @unproved_between_lanes(i32 %x) {
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  %difference = sub i32 %x, %first
  %base = inttoptr i32 %difference to ptr addrspace(5)
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}
