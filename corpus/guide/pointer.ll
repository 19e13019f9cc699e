; RUN: llc -mtriple=amdgcn -mcpu=fiji -start-before=amdgpu-isel < %s
; Nothing is known about %p, so it may be negative.
define void @pointer(ptr addrspace(5) %p) {
  %field = getelementptr i8, ptr addrspace(5) %p, i32 16
  store i32 1, ptr addrspace(5) %field
  ret void
}
