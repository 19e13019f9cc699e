; Pointers that are loaded, returned and passed, and the constructor table.
; No triple, so that the AMDGPU commands can still be run on the whole corpus.

@count = addrspace(3) global i32 0
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr null }]

declare ptr addrspace(1) @unknown(ptr addrspace(2))

define void @start() {
  ret void
}

define float @twice(ptr %table) {
  %row = load ptr addrspace(1), ptr %table
  %v = load float, ptr addrspace(1) %row
  ret float %v
}

define ptr addrspace(3) @counter() {
  ret ptr addrspace(3) @count
}
