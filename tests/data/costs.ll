; One function for each cause of an address instruction, as the selector gets it.
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [8 x [129 x float]] poison, align 16, !absolute_symbol !0
@given = external addrspace(3) global [0 x i8], align 16

define void @far_pairs(ptr addrspace(3) %p) {
  %a = getelementptr i8, ptr addrspace(3) %p, i32 1312
  store volatile <2 x i32> zeroinitializer, ptr addrspace(3) %a, align 4
  store volatile <2 x i32> zeroinitializer, ptr addrspace(3) %a, align 4
  %b = getelementptr i8, ptr addrspace(3) %p, i32 2320
  store volatile <2 x i32> zeroinitializer, ptr addrspace(3) %b, align 4
  ret void
}

define amdgpu_kernel void @rows() "amdgpu-lds-size"="4128" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %column = shl i32 %lane, 1
  %at = getelementptr [8 x [129 x float]], ptr addrspace(3) @tile, i32 0, i32 3, i32 %column
  store <2 x i32> zeroinitializer, ptr addrspace(3) %at, align 4
  ret void
}

define void @far_buffer(ptr addrspace(8) inreg %buffer, i32 %at) {
  %a = add nuw i32 %at, 20500
  %b = add nuw i32 %at, 20600
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 1, ptr addrspace(8) %buffer, i32 %a, i32 0, i32 0)
  call void @llvm.amdgcn.raw.ptr.buffer.store.i32(i32 1, ptr addrspace(8) %buffer, i32 %b, i32 0, i32 0)
  ret void
}

define void @far_global(ptr addrspace(1) %p) {
  %at = getelementptr i8, ptr addrspace(1) %p, i64 100004
  store i32 1, ptr addrspace(1) %at
  ret void
}

define i32 @far_scalar(ptr addrspace(4) inreg %p) {
  %at = getelementptr i8, ptr addrspace(4) %p, i64 16777216
  %value = load i32, ptr addrspace(4) %at
  ret i32 %value
}

define void @wrapping(ptr addrspace(1) inreg %p, i32 %i) {
  %next = add i32 %i, 1
  %wide = zext i32 %next to i64
  %at = getelementptr float, ptr addrspace(1) %p, i64 %wide
  store float 1.0, ptr addrspace(1) %at
  ret void
}

define amdgpu_kernel void @stepped(ptr addrspace(1) %rows, i32 %count) {
entry:
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %column = zext i32 %lane to i64
  %first = getelementptr i32, ptr addrspace(1) %rows, i64 %column
  br label %loop
loop:
  %cell = phi ptr addrspace(1) [ %first, %entry ], [ %below, %loop ]
  %n = phi i32 [ 0, %entry ], [ %more, %loop ]
  store i32 %n, ptr addrspace(1) %cell
  %below = getelementptr i8, ptr addrspace(1) %cell, i64 88
  %more = add i32 %n, 1
  %again = icmp slt i32 %more, %count
  br i1 %again, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @dynamic() {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i8, ptr addrspace(3) @given, i32 %lane
  store i8 1, ptr addrspace(3) %at
  ret void
}

define amdgpu_kernel void @swizzled() {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %place = xor i32 %lane, 272
  %at = getelementptr i8, ptr addrspace(3) @given, i32 %place
  store i8 1, ptr addrspace(3) %at
  ret void
}

define void @hoisted(ptr addrspace(3) %p) {
  %at = getelementptr i8, ptr addrspace(3) %p, i32 100
  br label %later
later:
  store i32 1, ptr addrspace(3) %at
  ret void
}

define void @signed_index(i32 %i) {
  %table = alloca [64 x i32], addrspace(5)
  %row = getelementptr i32, ptr addrspace(5) %table, i32 %i
  %at = getelementptr i8, ptr addrspace(5) %row, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}

!0 = !{i32 0, i32 1}
