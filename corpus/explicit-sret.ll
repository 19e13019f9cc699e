; RUN: llc -mtriple=amdgcn -mcpu=fiji -start-before=amdgpu-isel < %s
; A written-out sret argument is never parked in the demote register, so it folds under every policy.
; A plain pointer has no known bits, and folds under none.

define void @fields(ptr addrspace(5) sret({ i8, i32, i64 }) %out, i8 %tag, i32 %count, i64 %total) {
  %second = getelementptr inbounds { i8, i32, i64 }, ptr addrspace(5) %out, i32 0, i32 1
  %third = getelementptr inbounds { i8, i32, i64 }, ptr addrspace(5) %out, i32 0, i32 2
  store i8 %tag, ptr addrspace(5) %out
  store i32 %count, ptr addrspace(5) %second
  store i64 %total, ptr addrspace(5) %third
  ret void
}

define void @whole_vector(ptr addrspace(5) sret(<33 x i32>) %out, ptr addrspace(1) %from) {
  %value = load <33 x i32>, ptr addrspace(1) %from
  store <33 x i32> %value, ptr addrspace(5) %out
  ret void
}

define void @plain_pointer(ptr addrspace(5) %out, <4 x i32> %value) {
  store <4 x i32> %value, ptr addrspace(5) %out
  ret void
}
