; Many kinds of node, for reading bitdag's dumps back.

define <33 x i32> @demoted(ptr addrspace(1) %p) {
  %v = load <33 x i32>, ptr addrspace(1) %p
  ret <33 x i32> %v
}

define void @mixed(i32 range(i32 0, 100) %x, i16 signext %s, i128 %wide, <4 x i8> %bytes, float %f, ptr addrspace(1) %g) {
entry:
  %slot = alloca [64 x i32], align 16, addrspace(5)
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %id)
  %loaded = load i8, ptr addrspace(1) %g, !range !0
  %small = zext i8 %loaded to i32
  %signed = sext i16 %s to i32
  %field = call i32 @llvm.amdgcn.ubfe.i32(i32 %signed, i32 2, i32 5)
  %sum = add nuw i32 %first, %small
  %scaled = mul i32 %sum, 12
  %less = icmp slt i32 %signed, %lane
  %masked = and i128 %wide, 1208925819614629174706160
  store i128 %masked, ptr addrspace(1) %g
  %mixed = shufflevector <4 x i8> %bytes, <4 x i8> <i8 1, i8 2, i8 poison, i8 4>, <4 x i32> <i32 0, i32 5, i32 poison, i32 7>
  %word = bitcast <4 x i8> %mixed to i32
  %half = fmul float %f, 0.5
  store float %half, ptr addrspace(5) %slot
  br i1 %less, label %other, label %join

other:
  %rest = urem i32 %x, 10
  br label %join

join:
  %index = phi i32 [ %scaled, %entry ], [ %rest, %other ]
  %both = xor i32 %index, %field
  %address = getelementptr i32, ptr addrspace(5) %slot, i32 %both
  %next = getelementptr i8, ptr addrspace(5) %address, i32 8
  store volatile i32 %word, ptr addrspace(5) %next
  ret void
}

!0 = !{i8 0, i8 16}
