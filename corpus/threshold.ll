; RUN: llc -mtriple=amdgcn -mcpu=fiji -start-before=amdgpu-isel < %s
; Returns that just fit in registers, and the smallest of the same kinds that do not.

define <32 x i32> @words_32(ptr addrspace(1) %from) {
  %value = load <32 x i32>, ptr addrspace(1) %from
  ret <32 x i32> %value
}

define <16 x i64> @longs_16(ptr addrspace(1) %from) {
  %value = load <16 x i64>, ptr addrspace(1) %from
  ret <16 x i64> %value
}

define <32 x i8> @bytes_32(ptr addrspace(1) %from) {
  %value = load <32 x i8>, ptr addrspace(1) %from
  ret <32 x i8> %value
}

define <33 x i8> @bytes_33(ptr addrspace(1) %from) {
  %value = load <33 x i8>, ptr addrspace(1) %from
  ret <33 x i8> %value
}

define { [31 x float], i1 } @fields_32(ptr addrspace(1) %from) {
  %value = load { [31 x float], i1 }, ptr addrspace(1) %from
  ret { [31 x float], i1 } %value
}

define { [32 x float], i1 } @fields_33(ptr addrspace(1) %from) {
  %value = load { [32 x float], i1 }, ptr addrspace(1) %from
  ret { [32 x float], i1 } %value
}

define amdgpu_gfx <64 x i32> @gfx_words_64(ptr addrspace(1) %from) {
  %value = load <64 x i32>, ptr addrspace(1) %from
  ret <64 x i32> %value
}

define amdgpu_gfx [9 x <16 x i32>] @gfx_words_144(ptr addrspace(1) %from) {
  %value = load [9 x <16 x i32>], ptr addrspace(1) %from
  ret [9 x <16 x i32>] %value
}
