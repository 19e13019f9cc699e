; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s
; AMDGPUPromoteAlloca takes the index for a lane, though 2^30 elements wrap to the first.
define i32 @first(i32 %index) {
  %array = alloca [4 x i32], addrspace(5)
  store <4 x i32> zeroinitializer, ptr addrspace(5) %array
  %element = getelementptr [4 x i32], ptr addrspace(5) %array, i32 0, i32 %index
  store i32 1, ptr addrspace(5) %element
  %result = load i32, ptr addrspace(5) %array
  ret i32 %result
}
