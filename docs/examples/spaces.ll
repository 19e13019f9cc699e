; RUN: llc -mtriple=amdgcn -mcpu=gfx900 -start-before=amdgpu-isel < %s
define void @copy(ptr addrspace(1) %global, ptr addrspace(3) %lds, ptr %flat) {
  %from = getelementptr i8, ptr addrspace(1) %global, i64 16
  %value = load i32, ptr addrspace(1) %from
  %to.lds = getelementptr i8, ptr addrspace(3) %lds, i32 16
  store i32 %value, ptr addrspace(3) %to.lds
  %to.flat = getelementptr i8, ptr %flat, i64 16
  store i32 %value, ptr %to.flat
  ret void
}
