; RUN: llc -mtriple=amdgcn -mcpu=fiji -start-before=amdgpu-isel < %s
define i32 @lookup(i32 range(i32 0, 100) %i) {
  %table = alloca [104 x i32], addrspace(5)
  %row = getelementptr i32, ptr addrspace(5) %table, i32 %i
  %next = getelementptr i8, ptr addrspace(5) %row, i32 4
  %value = load volatile i32, ptr addrspace(5) %next
  ret i32 %value
}
