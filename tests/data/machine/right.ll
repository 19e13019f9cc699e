; llc-22 compiles each of these rightly. tools/record_code.sh writes the .mir files beside this one.
target triple = "amdgcn-amd-amdhsa"

@table = private addrspace(4) constant [4 x i16] [i16 3, i16 1, i16 4, i16 15]
@row = addrspace(3) global [64 x i32] poison

declare i64 @other(i32, ptr addrspace(5), i8 signext)

define i64 @wide(i64 %a, i32 %b, i8 signext %c) {
  %b.wide = zext i32 %b to i64
  %sum = add i64 %a, %b.wide
  %c.wide = sext i8 %c to i64
  %is_less = icmp slt i64 %sum, %c.wide
  %shifted = lshr i64 %sum, 7
  %result = select i1 %is_less, i64 %shifted, i64 %c.wide
  ret i64 %result
}

define <2 x i16> @halves(<2 x i16> %a, <2 x i16> %b) {
  %swapped = shufflevector <2 x i16> %b, <2 x i16> poison, <2 x i32> <i32 1, i32 0>
  %sum = call <2 x i16> @llvm.uadd.sat.v2i16(<2 x i16> %a, <2 x i16> %swapped)
  ret <2 x i16> %sum
}

define i32 @quotient(i32 %a, i32 %b) {
  %result = udiv i32 %a, %b
  ret i32 %result
}

define i32 @steps(i32 %start) {
entry:
  br label %again
again:
  %value = phi i32 [ %start, %entry ], [ %half, %again ]
  %count = phi i32 [ 0, %entry ], [ %next, %again ]
  %half = lshr i32 %value, 1
  %next = add i32 %count, 3
  %is_done = icmp ult i32 %half, 5
  br i1 %is_done, label %done, label %again
done:
  ret i32 %next
}

define i64 @calling(i32 %a, i8 %b) {
  %slot = alloca i32, addrspace(5)
  store i32 %a, ptr addrspace(5) %slot
  %result = call i64 @other(i32 7, ptr addrspace(5) %slot, i8 signext %b)
  %more = add i64 %result, 1
  ret i64 %more
}

define <33 x i32> @demoted(i32 %last) {
  %all = insertelement <33 x i32> poison, i32 %last, i32 32
  ret <33 x i32> %all
}

define amdgpu_kernel void @lookup(ptr addrspace(1) %out, i32 %which) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %entry = getelementptr inbounds i16, ptr addrspace(4) @table, i32 %which
  %half = load i16, ptr addrspace(4) %entry
  %word = zext i16 %half to i32
  %cell = getelementptr inbounds i32, ptr addrspace(3) @row, i32 %lane
  %old = atomicrmw xchg ptr addrspace(3) %cell, i32 %word monotonic
  %to = getelementptr inbounds i32, ptr addrspace(1) %out, i32 %lane
  store volatile i32 %old, ptr addrspace(1) %to
  ret void
}
