; Which global accesses get a scalar base.
; tools/record_corpus.py writes what follows each `; LLVM N CPU:`.
target triple = "amdgcn-amd-amdhsa"

; Another block knows only the leading zeros of the index, which is enough to scale it in 32 bits.
; LLVM 22 gfx942: global:global-saddr:4@0
; LLVM 22 gfx1200: global:global-saddr:4@0
define void @later_block(ptr addrspace(1) inreg %base) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %index = zext i32 %lane to i64
  br label %next
next:
  %cell = getelementptr i32, ptr addrspace(1) %base, i64 %index
  store i32 1, ptr addrspace(1) %cell
  ret void
}

; The same holds of an index that was shifted right.
; LLVM 22 gfx1200: global:global-saddr:1@0
define void @shifted_right(ptr addrspace(1) inreg %base, i32 %x) {
entry:
  %wide = zext i32 %x to i64
  br label %next
next:
  %index = lshr i64 %wide, 4
  %cell = getelementptr i8, ptr addrspace(1) %base, i64 %index
  store i8 1, ptr addrspace(1) %cell
  ret void
}

; The scaled index may need 34 bits.
; LLVM 22 gfx1200: global:global:4@0
define void @too_wide(ptr addrspace(1) inreg %base, i32 %x) {
entry:
  %index = zext i32 %x to i64
  br label %next
next:
  %cell = getelementptr i32, ptr addrspace(1) %base, i64 %index
  store i32 1, ptr addrspace(1) %cell
  ret void
}

; Nothing is known of a 64-bit product once it is legal.
; LLVM 22 gfx1200: global:global:4@0
define void @wide_product(ptr addrspace(1) inreg %base) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %index = zext i32 %lane to i64
  %row = mul i64 %index, 3
  br label %next
next:
  %cell = getelementptr i32, ptr addrspace(1) %base, i64 %row
  store i32 1, ptr addrspace(1) %cell
  ret void
}

; The base steps through a loop that a scalar result of inline assembly ends.
; LLVM 22 gfx1200: global:global-saddr:4@0
define void @stepping_base(ptr addrspace(1) inreg %start) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %index = zext i32 %lane to i64
  br label %loop
loop:
  %base = phi ptr addrspace(1) [ %start, %entry ], [ %next, %loop ]
  %next = getelementptr i8, ptr addrspace(1) %base, i64 4096
  %left = call i32 asm sideeffect "", "=s"()
  %more = icmp ne i32 %left, 0
  br i1 %more, label %loop, label %done
done:
  %cell = getelementptr i32, ptr addrspace(1) %next, i64 %index
  store i32 1, ptr addrspace(1) %cell
  ret void
}

; On gfx12 a work group's id in y has 16 bits, so the index is not negative.
; LLVM 22 gfx1100: constant:smem:8@0 global:global:2@0
; LLVM 22 gfx1200: constant:smem:8@0 global:global-saddr:2@0
define amdgpu_kernel void @group_y(ptr addrspace(1) %base) {
  %group = call i32 @llvm.amdgcn.workgroup.id.y()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = shl i32 %group, 8
  %index = add i32 %first, %lane
  %cell = getelementptr i16, ptr addrspace(1) %base, i32 %index
  store i16 1, ptr addrspace(1) %cell
  ret void
}

; It fills its register in a kernel that has no id in z.
; LLVM 22 gfx1200: constant:smem:8@0 global:global:2@0
define amdgpu_kernel void @group_y_alone(ptr addrspace(1) %base) "amdgpu-no-workgroup-id-z" "amdgpu-no-cluster-id-z" {
  %group = call i32 @llvm.amdgcn.workgroup.id.y()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = shl i32 %group, 8
  %index = add i32 %first, %lane
  %cell = getelementptr i16, ptr addrspace(1) %base, i32 %index
  store i16 1, ptr addrspace(1) %cell
  ret void
}

; A wave's id has 5 bits.
; LLVM 22 gfx1200: constant:smem:8@0 global:global-saddr:2@0
define amdgpu_kernel void @wave(ptr addrspace(1) %base) {
  %group = call i32 @llvm.amdgcn.wave.id()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %first = shl i32 %group, 8
  %index = add i32 %first, %lane
  %cell = getelementptr i16, ptr addrspace(1) %base, i32 %index
  store i16 1, ptr addrspace(1) %cell
  ret void
}

; gfx1250 has a kernel's `inreg` arguments in registers.
; LLVM 22 gfx1200: constant:smem:8@0 global:global-saddr:4@0
; LLVM 22 gfx1250: global:global-saddr:4@0
define amdgpu_kernel void @preloaded(ptr addrspace(1) inreg %base) {
  store i32 1, ptr addrspace(1) %base
  ret void
}

; The lanes of an extended vector are too far from their mask for known bits to reach it.
; LLVM 22 gfx942: global:global:4@0 global:global:4@0
define void @vector_of_indices(ptr addrspace(1) inreg %base, i32 %x) {
  %byte = and i32 %x, 255
  %one = insertelement <2 x i32> poison, i32 %byte, i64 0
  %both = shufflevector <2 x i32> %one, <2 x i32> poison, <2 x i32> zeroinitializer
  %mixed = xor <2 x i32> %both, <i32 117, i32 198>
  %wide = zext <2 x i32> %mixed to <2 x i64>
  %first = extractelement <2 x i64> %wide, i64 0
  %second = extractelement <2 x i64> %wide, i64 1
  %a = getelementptr i32, ptr addrspace(1) %base, i64 %first
  %b = getelementptr i32, ptr addrspace(1) %base, i64 %second
  store i32 1, ptr addrspace(1) %a
  store i32 2, ptr addrspace(1) %b
  ret void
}

; Too little is known of a signed 24-bit product that is 64 bits wide.
; LLVM 22 gfx1200: global:global:4@0
; LLVM 24 gfx1200: global:global:4@0
define void @signed_product(ptr addrspace(1) inreg %base, i32 %x) {
  %row = and i32 %x, 1023
  %index = call i64 @llvm.amdgcn.mul.i24.i64(i32 %row, i32 3)
  %cell = getelementptr i32, ptr addrspace(1) %base, i64 %index
  store i32 1, ptr addrspace(1) %cell
  ret void
}
