; RUN: llc -mtriple=amdgcn -mcpu=gfx900 < %s
; RUN: llc -mtriple=amdgcn -mcpu=gfx900 -global-isel < %s
; What each release is given. It has most kinds of node, access and member.

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8), i32, i32, i32)

define { i32, [32 x i32] } @demoted(i32 %x, i1 %early) {
entry:
  %first = insertvalue { i32, [32 x i32] } poison, i32 %x, 0
  %both = insertvalue { i32, [32 x i32] } %first, i32 7, 1, 4
  br label %exit
exit:
  ret { i32, [32 x i32] } %both
}

define i32 @stack(i32 range(i32 0, 8) %i, i8 signext %step, <2 x i32> %pair, float %f) {
entry:
  %array = alloca [16 x i32], align 16, addrspace(5)
  store volatile <2 x i32> %pair, ptr addrspace(5) %array
  br label %loop
loop:
  %at = phi i32 [ %i, %entry ], [ %next, %loop ]
  %wide = sext i8 %step to i32
  %next = add nsw i32 %at, %wide
  %masked = and i32 %next, 7
  %slot = getelementptr inbounds i32, ptr addrspace(5) %array, i32 %masked
  %field = getelementptr inbounds i8, ptr addrspace(5) %slot, i32 4
  %sum = fadd float %f, 1.5
  store volatile float %sum, ptr addrspace(5) %field
  %again = icmp ult i32 %next, 8
  br i1 %again, label %loop, label %exit
exit:
  %byte = load i8, ptr addrspace(5) %field, !range !{i8 0, i8 100}
  %result = zext i8 %byte to i32
  ret i32 %result
}

define void @unknown_sign(ptr addrspace(5) %p) !dbg !3 {
  %field = getelementptr nuw i8, ptr addrspace(5) %p, i32 16
  store i32 1, ptr addrspace(5) %field, !dbg !DILocation(line: 2, column: 8, scope: !3)
  %other = getelementptr i8, ptr addrspace(5) %p, i32 -8
  %old = atomicrmw add ptr addrspace(5) %other, i32 1 monotonic
  ret void
}

define amdgpu_kernel void @spaces(ptr addrspace(1) %out, ptr addrspace(3) %tile, ptr addrspace(8) %buffer) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %offset = add i32 %id, 64
  %read = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %buffer, i32 %offset, i32 0, i32 0)
  %shared = getelementptr i32, ptr addrspace(3) %tile, i32 3
  %old = atomicrmw add ptr addrspace(3) %shared, i32 %read monotonic
  %mine = getelementptr inbounds [4 x i32], ptr addrspace(1) %out, i32 %id, i32 1
  store i32 %old, ptr addrspace(1) %mine
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "input.cl", directory: "src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "unknown_sign", file: !1, line: 1, unit: !0, spFlags: DISPFlagDefinition)
