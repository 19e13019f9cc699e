; What only the whole of llc selects, since its IR passes set up AMDGPU's alias analysis. They leave this IR as it is.
; tools/record_corpus.py writes what follows each `; LLVM N CPU:`.
target triple = "amdgcn-amd-amdhsa"

; Two stores merge across an access to another space.
; LLVM 22 gfx908: global:global:8@0 local:ds:4@0
define void @across_lds(ptr addrspace(1) %out, ptr addrspace(3) %lds, i32 %v) {
  call void @llvm.memset.p1.i64(ptr addrspace(1) align 4 %out, i8 0, i64 4, i1 false)
  store i32 %v, ptr addrspace(3) %lds
  %next = getelementptr inbounds i8, ptr addrspace(1) %out, i64 4
  store i32 1, ptr addrspace(1) %next
  ret void
}

; A flat pointer may point into LDS, so they do not merge across that.
; LLVM 22 gfx908: flat:flat:4@0 flat:flat:4@4 local:ds:4@0
define void @flat_across_lds(ptr %out, ptr addrspace(3) %lds, i32 %v) {
  call void @llvm.memset.p0.i64(ptr align 4 %out, i8 0, i64 4, i1 false)
  store i32 %v, ptr addrspace(3) %lds
  %next = getelementptr inbounds i8, ptr %out, i64 4
  store i32 1, ptr %next
  ret void
}

; The stores of a copy pass its loads one at a time, and stop merging after two wide ones.
; LLVM 22 gfx908: global:global:16@32 global:global:16@48 global:global:8@0 global:global:8@16 global:global:8@24 global:global:8@8 local:ds:16@32 local:ds:16@48 local:ds:8@0 local:ds:8@16 local:ds:8@24 local:ds:8@8
; LLVM 22 gfx1200: global:global:16@32 global:global:16@48 global:global:8@0 global:global:8@16 global:global:8@24 global:global:8@8 local:ds:16@32 local:ds:16@48 local:ds:8@0 local:ds:8@16 local:ds:8@24 local:ds:8@8
define void @misaligned_copy(ptr addrspace(1) %to, ptr addrspace(3) %from) {
  call void @llvm.memcpy.p1.p3.i64(ptr addrspace(1) %to, ptr addrspace(3) %from, i64 64, i1 false)
  ret void
}
