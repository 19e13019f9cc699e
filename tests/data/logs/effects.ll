; What LLVM 24 compiles rightly, with each kind of effect and of fact between blocks.
@a = external addrspace(1) global i32
@b = external addrspace(1) global i32
declare hidden void @callee(i32)

define i32 @ordered(ptr addrspace(1) %p, ptr addrspace(3) %q, ptr addrspace(3) %r, i32 %x) {
  %first = load volatile i32, ptr addrspace(1) %p
  store volatile i32 %x, ptr addrspace(3) %q
  %old = atomicrmw xchg ptr addrspace(3) %r, i32 %first seq_cst
  %sum = add i32 %old, %x
  store i32 %sum, ptr addrspace(3) %q
  fence syncscope("agent") release
  %last = load atomic i32, ptr addrspace(3) %r monotonic, align 4
  ret i32 %last
}

define i32 @aliasing(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %x, i32 %y) {
  store i32 %x, ptr addrspace(1) %p
  store i32 %y, ptr addrspace(1) %q
  %again = load i32, ptr addrspace(1) %p
  %twice = shl i32 %y, 1
  store i32 %twice, ptr addrspace(1) @a
  ret i32 %again
}

define i32 @calling(ptr addrspace(5) %p, i32 %x) {
  store i32 %x, ptr addrspace(5) %p
  call void @callee(i32 7)
  %after = load i32, ptr addrspace(5) %p
  ret i32 %after
}

define amdgpu_ps float @buffer(<4 x i32> inreg %resource, i32 %offset, i32 inreg %scalar, float %x) {
  %further = add i32 %offset, 16
  %loaded = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %resource, i32 %further, i32 %scalar, i32 1)
  %sum = fadd float %loaded, %x
  call void @llvm.amdgcn.raw.buffer.store.f32(float %sum, <4 x i32> %resource, i32 %offset, i32 0, i32 0)
  ret float %sum
}

define amdgpu_kernel void @kernel(ptr addrspace(1) %out, i32 %x) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %id
  store i32 %x, ptr addrspace(1) %at
  ret void
}

define <33 x i32> @late(i32 inreg %go, i32 %x, ptr addrspace(1) %seen) {
entry:
  %low = and i32 %x, 255
  %stop = icmp eq i32 %go, 0
  br i1 %stop, label %done, label %work
work:
  %high = lshr i32 %x, 20
  store volatile i32 %high, ptr addrspace(1) %seen
  br label %done
done:
  %small = phi i32 [ %low, %entry ], [ %high, %work ]
  %last = insertelement <33 x i32> poison, i32 %small, i32 32
  ret <33 x i32> %last
}
