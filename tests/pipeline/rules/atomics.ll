; Plain accesses beside atomic ones.
; tools/record_corpus.py writes what follows each `; LLVM N CPU:`.
target triple = "amdgcn-amd-amdhsa"

; A store of what was just loaded goes, unless the load is atomic.
; LLVM 22 gfx1010: global:global:4@0
define void @after_volatile_load(ptr addrspace(1) %p) {
  %v = load volatile i32, ptr addrspace(1) %p
  store i32 %v, ptr addrspace(1) %p
  ret void
}

; LLVM 22 gfx1010: global:global:4@0 global:global:4@0
define void @after_atomic_load(ptr addrspace(1) %p) {
  %v = load atomic i32, ptr addrspace(1) %p unordered, align 4
  store i32 %v, ptr addrspace(1) %p
  ret void
}

; No store moves past an atomic one, even to another address.
; LLVM 22 gfx1010: global:global:4@0 global:global:4@0 global:global:4@8
define void @around_atomic_store(ptr addrspace(1) %p, i32 %x) {
  %other = getelementptr i8, ptr addrspace(1) %p, i32 8
  store i32 1, ptr addrspace(1) %p
  store atomic i32 %x, ptr addrspace(1) %other unordered, align 4
  store i32 2, ptr addrspace(1) %p
  ret void
}
