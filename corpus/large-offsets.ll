; RUN: llc -mtriple=amdgcn -mcpu=fiji -start-before=amdgpu-isel < %s
; The MUBUF immediate ends at 4095, so the stores past it need an addition under every policy.

define [1100 x i32] @array_of_1100(ptr addrspace(1) %from) {
  %value = load [1100 x i32], ptr addrspace(1) %from
  ret [1100 x i32] %value
}

define { [1020 x i32], <4 x i32>, <4 x i32> } @vectors_across_the_limit(<4 x i32> %value) {
  %some = insertvalue { [1020 x i32], <4 x i32>, <4 x i32> } poison, <4 x i32> %value, 1
  %both = insertvalue { [1020 x i32], <4 x i32>, <4 x i32> } %some, <4 x i32> %value, 2
  ret { [1020 x i32], <4 x i32>, <4 x i32> } %both
}
