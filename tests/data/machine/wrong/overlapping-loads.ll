; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=fiji < %s
; The load-store vectoriser takes the half at byte 1 for a lane of the vector at byte 0.
define <4 x i16> @both(ptr addrspace(1) %p, ptr addrspace(5) %out) {
  %at.even = getelementptr i8, ptr addrspace(1) %p, i32 4
  %even = load i16, ptr addrspace(1) %at.even, align 1
  %at.odd = getelementptr i8, ptr addrspace(1) %p, i32 1
  %odd = load i16, ptr addrspace(1) %at.odd, align 1
  %both = and i16 %even, %odd
  store i16 %both, ptr addrspace(5) %out
  %result = load <4 x i16>, ptr addrspace(1) %p, align 16
  ret <4 x i16> %result
}
