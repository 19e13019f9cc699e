; RUN: llc -mtriple=amdgcn -mcpu=fiji -start-before=amdgpu-isel < %s
; One function for each rule outside private memory. ../records/spaces.txt has what llc-22 selects.

@tile = internal addrspace(3) global [64 x i32] poison, align 16, !absolute_symbol !0

; gfx6 needs the sign of the base.
define i32 @lds_unknown_base(ptr addrspace(3) %p) {
  %q = getelementptr i8, ptr addrspace(3) %p, i32 40000
  %v = load i32, ptr addrspace(3) %q
  ret i32 %v
}

define i32 @lds_placed_variable(i32 %i) {
  %small = and i32 %i, 63
  %q = getelementptr i32, ptr addrspace(3) @tile, i32 %small
  %v = load i32, ptr addrspace(3) %q
  ret i32 %v
}

define void @lds_halves(ptr addrspace(3) %p, <4 x i32> %v) {
  %q = getelementptr i8, ptr addrspace(3) %p, i32 1008
  store <4 x i32> %v, ptr addrspace(3) %q, align 4
  ret void
}

define void @lds_from_the_end(i32 %i, i32 %v) {
  %back = sub i32 1024, %i
  %q = inttoptr i32 %back to ptr addrspace(3)
  store i32 %v, ptr addrspace(3) %q
  ret void
}

define i32 @lds_atomic(ptr addrspace(3) %p) {
  %q = getelementptr i8, ptr addrspace(3) %p, i32 16
  %v = atomicrmw add ptr addrspace(3) %q, i32 1 monotonic
  ret i32 %v
}

define i32 @global_scalar_base(ptr addrspace(1) inreg %p, i32 %i) {
  %wide = zext i32 %i to i64
  %row = getelementptr i8, ptr addrspace(1) %p, i64 %wide
  %q = getelementptr i8, ptr addrspace(1) %row, i64 -64
  %v = load i32, ptr addrspace(1) %q
  ret i32 %v
}

define i32 @global_wide_offset(ptr addrspace(1) inreg %p, i32 %i) {
  %row = getelementptr i32, ptr addrspace(1) %p, i32 %i
  %q = getelementptr i8, ptr addrspace(1) %row, i64 64
  %v = load i32, ptr addrspace(1) %q
  ret i32 %v
}

define i32 @global_index_may_wrap(ptr addrspace(1) %p, i32 %i) {
  %next = add i32 %i, 1
  %q = getelementptr i32, ptr addrspace(1) %p, i32 %next
  %v = load i32, ptr addrspace(1) %q
  ret i32 %v
}

define void @global_split_offset(ptr addrspace(1) %p, <8 x i32> %v) {
  %q = getelementptr i8, ptr addrspace(1) %p, i64 8224
  store <8 x i32> %v, ptr addrspace(1) %q
  ret void
}

; The shifts merge, and the attribute does not take a kernel's first id away.
define amdgpu_kernel void @global_by_work_item(ptr addrspace(1) %p, i32 %n) "amdgpu-no-workitem-id-x" {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %row = shl i32 %n, 5
  %both = or i32 %id, %row
  %i = shl i32 %both, 3
  %q = getelementptr i16, ptr addrspace(1) %p, i32 %i
  store i16 0, ptr addrspace(1) %q
  ret void
}

define i32 @flat_in_bounds(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 40
  %v = load i32, ptr %q
  ret i32 %v
}

define i32 @flat_may_leave(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 40
  %v = load i32, ptr %q
  ret i32 %v
}

define amdgpu_kernel void @kernel_arguments(ptr addrspace(1) %out, i8 %a, i16 %b, <3 x i32> %c) {
  store volatile i16 %b, ptr addrspace(1) %out
  store volatile <3 x i32> %c, ptr addrspace(1) %out
  ret void
}

define i32 @constant_32_bit_may_wrap(ptr addrspace(6) inreg %p) {
  %q = getelementptr i8, ptr addrspace(6) %p, i32 64
  %v = load i32, ptr addrspace(6) %q
  ret i32 %v
}

; The phi is uniform only if the branch is.
define i32 @constant_after_uniform_branch(ptr addrspace(4) inreg %p, i1 inreg %c, ptr addrspace(4) inreg %other) {
entry:
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %base = phi ptr addrspace(4) [ %p, %entry ], [ %other, %side ]
  %q = getelementptr i8, ptr addrspace(4) %base, i64 2048
  %v = load i32, ptr addrspace(4) %q
  ret i32 %v
}

define i32 @constant_after_divergent_branch(ptr addrspace(4) inreg %p, i32 %x, ptr addrspace(4) inreg %other) {
entry:
  %c = icmp eq i32 %x, 0
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %base = phi ptr addrspace(4) [ %p, %entry ], [ %other, %side ]
  %q = getelementptr i8, ptr addrspace(4) %base, i64 1024
  %v = load i32, ptr addrspace(4) %q
  ret i32 %v
}

; Inside the loop the pointer is uniform, and after it each lane has its own.
define i32 @constant_after_divergent_loop(ptr addrspace(4) inreg %p, i32 %x) {
entry:
  br label %loop
loop:
  %at = phi ptr addrspace(4) [ %p, %entry ], [ %next, %loop ]
  %next = getelementptr i8, ptr addrspace(4) %at, i64 4
  %inside = load i32, ptr addrspace(4) %next
  %c = icmp eq i32 %inside, %x
  br i1 %c, label %exit, label %loop
exit:
  %last = phi ptr addrspace(4) [ %next, %loop ]
  %q = getelementptr i8, ptr addrspace(4) %last, i64 32
  %v = load i32, ptr addrspace(4) %q
  ret i32 %v
}

define float @buffer_split_offset(ptr addrspace(8) inreg %resource, i32 %i) {
  %offset = add i32 %i, 8200
  %v = call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %resource, i32 %offset, i32 0, i32 0)
  ret float %v
}

define i32 @scalar_buffer(<4 x i32> inreg %resource, i32 inreg %i) {
  %offset = add nuw i32 %i, 16
  %v = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %resource, i32 %offset, i32 0)
  ret i32 %v
}

define <8 x i32> @scalar_buffer_by_lane(<4 x i32> inreg %resource, i32 %i) {
  %offset = add i32 %i, 4084
  %v = call <8 x i32> @llvm.amdgcn.s.buffer.load.v8i32(<4 x i32> %resource, i32 %offset, i32 0)
  ret <8 x i32> %v
}

!0 = !{i32 512, i32 513}
