; RUN: llc -mtriple=amdgcn -mcpu=fiji -start-before=amdgpu-isel < %s
; Where a private address can come from, and what LLVM knows about each source.

declare void @consume(ptr addrspace(5))
declare [40 x i32] @produce()

define void @static_alloca(i32 %index) {
  %array = alloca [64 x i32], addrspace(5)
  %fixed = getelementptr [64 x i32], ptr addrspace(5) %array, i32 0, i32 5
  store volatile i32 1, ptr addrspace(5) %fixed
  %row = getelementptr inbounds [64 x i32], ptr addrspace(5) %array, i32 0, i32 %index
  %unbounded = getelementptr inbounds i32, ptr addrspace(5) %row, i32 2
  store volatile i32 2, ptr addrspace(5) %unbounded
  ret void
}

define void @dynamic_alloca(i32 inreg %count) {
  %array = alloca i32, i32 %count, addrspace(5)
  %third = getelementptr i32, ptr addrspace(5) %array, i32 2
  store volatile i32 1, ptr addrspace(5) %third
  ret void
}

define i64 @byval_argument(ptr addrspace(5) byval({ i32, i64 }) %pair) {
  %second = getelementptr { i32, i64 }, ptr addrspace(5) %pair, i32 0, i32 1
  %value = load i64, ptr addrspace(5) %second
  ret i64 %value
}

define void @extended_arguments(i16 zeroext %unsigned, i16 signext %signed) {
  %small = inttoptr i16 %unsigned to ptr addrspace(5)
  %a = getelementptr i8, ptr addrspace(5) %small, i32 65540
  %b = getelementptr i8, ptr addrspace(5) %small, i32 20
  %c = getelementptr i8, ptr addrspace(5) null, i16 %signed
  %d = getelementptr i8, ptr addrspace(5) %c, i32 24
  store volatile i8 0, ptr addrspace(5) %a
  store volatile i8 0, ptr addrspace(5) %b
  store volatile i8 0, ptr addrspace(5) %d
  ret void
}

define amdgpu_kernel void @work_item_row(i32 %value) {
  %table = alloca [1024 x [4 x i32]], align 16, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %cell = getelementptr [1024 x [4 x i32]], ptr addrspace(5) %table, i32 0, i32 %id, i32 3
  store volatile i32 %value, ptr addrspace(5) %cell
  ret void
}

define amdgpu_ps float @shader_with_scalar_index(i32 inreg %raw) {
  %table = alloca [256 x float], addrspace(5)
  %low = and i32 %raw, 127
  %next = add i32 %low, 9
  %cell = getelementptr float, ptr addrspace(5) %table, i32 %next
  %value = load volatile float, ptr addrspace(5) %cell
  ret float %value
}

define void @from_a_flat_pointer(ptr %flat) {
  %private = addrspacecast ptr %flat to ptr addrspace(5)
  %field = getelementptr inbounds i8, ptr addrspace(5) %private, i32 8
  store i32 0, ptr addrspace(5) %field
  ret void
}

define void @either_alloca(i1 %first) {
  %a = alloca [8 x i32], addrspace(5)
  %b = alloca [8 x i32], addrspace(5)
  %chosen = select i1 %first, ptr addrspace(5) %a, ptr addrspace(5) %b
  %field = getelementptr i8, ptr addrspace(5) %chosen, i32 12
  store volatile i32 0, ptr addrspace(5) %field
  ret void
}

; A 64-bit index arrives in two registers. Dropping the high one voids the last offset's nuw.
define void @long_index(ptr addrspace(5) %array, i64 %index) {
  %row = getelementptr inbounds nuw [3 x i32], ptr addrspace(5) %array, i64 %index
  %middle = getelementptr inbounds nuw i8, ptr addrspace(5) %row, i32 4
  store volatile i32 0, ptr addrspace(5) %middle
  %last = getelementptr inbounds nuw i8, ptr addrspace(5) %row, i32 8
  store volatile i32 0, ptr addrspace(5) %last
  ret void
}

; Other blocks read an sret argument from below its assertion, so its facts stay in the entry.
define void @sret_in_two_blocks(ptr addrspace(5) sret([4 x i32]) %out) {
entry:
  %second = getelementptr i32, ptr addrspace(5) %out, i32 1
  store volatile i32 0, ptr addrspace(5) %second
  br label %later

later:
  %third = getelementptr i32, ptr addrspace(5) %out, i32 2
  store volatile i32 0, ptr addrspace(5) %third
  ret void
}

define void @calls_a_demoted_function(ptr addrspace(5) sret(i32) %out) {
  %all = call [40 x i32] @produce()
  %one = extractvalue [40 x i32] %all, 7
  store i32 %one, ptr addrspace(5) %out
  ret void
}

define void @copies_and_fills(ptr addrspace(5) sret([64 x i8]) %out, ptr addrspace(1) %from) {
  %local = alloca [44 x i8], align 4, addrspace(5)
  call void @llvm.memset.p5.i32(ptr addrspace(5) align 4 %local, i8 0, i32 44, i1 false)
  call void @consume(ptr addrspace(5) %local)
  call void @llvm.memmove.p5.p5.i32(ptr addrspace(5) align 4 %out, ptr addrspace(5) align 4 %local, i32 22, i1 false)
  call void @consume(ptr addrspace(5) %local)
  call void @llvm.memcpy.p5.p1.i32(ptr addrspace(5) align 2 %out, ptr addrspace(1) align 2 %from, i32 7, i1 false)
  ret void
}
