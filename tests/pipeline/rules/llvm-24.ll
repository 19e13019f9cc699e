; One function for each change to the selector. LLVM 24's passes leave them as they are.
; tools/record_corpus.py writes what follows each `; LLVM N CPU:`.
target triple = "amdgcn-amd-amdhsa"
declare i32 @pick()

; PackedHalves
; LLVM 22 tahiti: private:mubuf:4@0 private:mubuf:4@0 private:mubuf:4@0 private:mubuf:4@0 private:mubuf:4@0 private:mubuf:4@0 private:mubuf:4@0 private:mubuf:4@0 private:mubuf:4@0 private:mubuf:4@0 private:mubuf:4@0 private:mubuf:4@0 private:mubuf:4@0 private:mubuf:4@0 private:mubuf:4@0 private:mubuf:4@0 private:mubuf:4@0 private:mubuf:4@0 private:mubuf:4@0 private:mubuf:4@0 private:mubuf:4@0 private:mubuf:4@0 private:mubuf:4@0 private:mubuf:4@0
; LLVM 24 tahiti:
define <36 x i16> @halves(<36 x i16> %v) {
  %w = add <36 x i16> %v, %v
  ret <36 x i16> %w
}

; RangesAboveZero
; LLVM 22 fiji: private:mubuf:1@0
; LLVM 24 fiji: private:mubuf:1@44
define void @from_eight() {
  %n = call range(i32 8, 900) i32 @pick()
  %base = inttoptr i32 %n to ptr addrspace(5)
  %cell = getelementptr i8, ptr addrspace(5) %base, i32 44
  store i8 3, ptr addrspace(5) %cell
  ret void
}

; ConstantFirstLane
; LLVM 22 fiji: private:mubuf:1@0
; LLVM 24 fiji: private:mubuf:1@52
define void @first_lane() {
  %n = call i32 @llvm.amdgcn.readfirstlane(i32 8)
  %base = inttoptr i32 %n to ptr addrspace(5)
  %cell = getelementptr i8, ptr addrspace(5) %base, i32 44
  store i8 3, ptr addrspace(5) %cell
  ret void
}

; SeparateCopyAlignments
; LLVM 22 gfx942: local:ds2:8@0 local:ds2:8@0 local:ds2:8@8 local:ds2:8@8
; LLVM 24 gfx942: local:ds2:8@0 local:ds2:8@8 local:ds:16@0
define void @copy(ptr addrspace(3) %to, ptr addrspace(3) %from) {
  call void @llvm.memcpy.p3.p3.i64(ptr addrspace(3) align 16 %to, ptr addrspace(3) align 4 %from, i64 16, i1 false)
  ret void
}

; SignedOffsetCheck
; LLVM 22 gfx1250: global:global-saddr:1@0
; LLVM 24 gfx1250: global:global:1@0
define void @unsigned_offset(ptr addrspace(1) inreg %base, i32 %x) {
  %offset = zext i32 %x to i64
  %cell = getelementptr i8, ptr addrspace(1) %base, i64 %offset
  store i8 1, ptr addrspace(1) %cell
  ret void
}

; ScalarBufferWrapCheck
; LLVM 22 gfx1250: buffer:mubuf:4@64
; LLVM 24 gfx1250: buffer:mubuf:4@0
define i32 @wrapping_offset(<4 x i32> inreg %buffer, i32 %x) {
  %offset = add i32 %x, 64
  %v = call i32 @llvm.amdgcn.s.buffer.load(<4 x i32> %buffer, i32 %offset, i32 0)
  ret i32 %v
}
