; Intrinsics that make an access through a pointer.
; tools/record_corpus.py writes what follows each `; LLVM N CPU:`.
target triple = "amdgcn-amd-amdhsa"
!0 = !{!"agent"}

; Transposing loads are addressed as other loads are.
; LLVM 22 gfx950: local:ds:8@48
define <4 x i16> @lds_read(ptr addrspace(3) %p) {
  %q = getelementptr inbounds i8, ptr addrspace(3) %p, i32 48
  %v = call <4 x i16> @llvm.amdgcn.ds.read.tr16.b64(ptr addrspace(3) %q)
  ret <4 x i16> %v
}

; LLVM 22 gfx1250: local:ds:12@48
define <3 x i32> @lds_load(ptr addrspace(3) %p) {
  %q = getelementptr inbounds i8, ptr addrspace(3) %p, i32 48
  %v = call <3 x i32> @llvm.amdgcn.ds.load.tr6.b96(ptr addrspace(3) %q)
  ret <3 x i32> %v
}

; LLVM 22 gfx1200: global:global-saddr:16@48
; LLVM 22 gfx1250: global:global-saddr:16@48
define <8 x i16> @global_load(ptr addrspace(1) inreg %p) {
  %q = getelementptr inbounds i8, ptr addrspace(1) %p, i32 48
  %v = call <8 x i16> @llvm.amdgcn.global.load.tr.b128(ptr addrspace(1) %q)
  ret <8 x i16> %v
}

; A monitoring load of flat memory has no scalar base.
; LLVM 22 gfx1250: flat:flat:4@48
define i32 @flat_monitor(ptr inreg %p) {
  %q = getelementptr inbounds i8, ptr %p, i32 48
  %v = call i32 @llvm.amdgcn.flat.load.monitor.b32(ptr %q, i32 0)
  ret i32 %v
}

; A cooperative access is an atomic load or store.
; LLVM 22 gfx1250: flat:flat-saddr:8@48
define <2 x i32> @cooperative_load(ptr inreg %p) {
  %q = getelementptr inbounds i8, ptr %p, i32 48
  %v = call <2 x i32> @llvm.amdgcn.cooperative.atomic.load.16x8B(ptr %q, i32 0, metadata !0)
  ret <2 x i32> %v
}

; LLVM 22 gfx1250: global:global:4@48
define void @cooperative_store(ptr addrspace(1) %p, i32 %v) {
  %q = getelementptr i8, ptr addrspace(1) %p, i32 48
  call void @llvm.amdgcn.cooperative.atomic.store.32x4B(ptr addrspace(1) %q, i32 %v, i32 0, metadata !0)
  ret void
}

; The constant comes out of a shifted sum that has another use.
; LLVM 22 gfx950: global:global:4@0 local:ds:8@48
define <2 x i32> @shifted_sum(i32 %i, ptr addrspace(1) %out) {
  %sum = add i32 %i, 3
  store i32 %sum, ptr addrspace(1) %out
  %bytes = shl i32 %sum, 4
  %p = inttoptr i32 %bytes to ptr addrspace(3)
  %v = call <2 x i32> @llvm.amdgcn.ds.read.tr8.b64(ptr addrspace(3) %p)
  ret <2 x i32> %v
}

; An atomic load of a buffer stays even if nothing uses it.
; LLVM 22 gfx1200: buffer:mubuf:4@8
define void @unused_buffer_load(<4 x i32> inreg %buffer) {
  %v = call i32 @llvm.amdgcn.raw.atomic.buffer.load(<4 x i32> %buffer, i32 8, i32 0, i32 1)
  ret void
}

; A 64-bit product stays that wide when the mask of a factor goes.
; LLVM 22 gfx1100: global:global:1@52
define void @wide_product(ptr addrspace(1) %image, i32 %y, i32 %pitch) {
  %low = and i32 %y, 16777215
  %start = call i64 @llvm.amdgcn.mul.u24.i64(i32 %low, i32 %pitch)
  %row = getelementptr i8, ptr addrspace(1) %image, i64 %start
  %cell = getelementptr i8, ptr addrspace(1) %row, i64 52
  store i8 5, ptr addrspace(1) %cell
  ret void
}

; A variable that no pass has placed goes after those that the passes have.
; LLVM 22 gfx942: local:ds:4@128
define amdgpu_kernel void @after_placed_lds() "amdgpu-lds-size"="128" {
  store i32 1, ptr addrspace(3) @unplaced
  ret void
}
@unplaced = internal addrspace(3) global i32 poison

; With the feature switched off, the arguments are loaded after all.
; LLVM 22 gfx942: constant:smem:8@0 global:global-saddr:4@0
define amdgpu_kernel void @not_preloaded(ptr addrspace(1) inreg %p) "target-features"="-kernarg-preload" {
  store i32 1, ptr addrspace(1) %p
  ret void
}
