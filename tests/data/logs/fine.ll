; What LLVM 24 compiles rightly, through each kind of stage.
define amdgpu_kernel void @spread(ptr addrspace(1) %out, <3 x i8> %bytes, i64 %step) {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %wide = zext <3 x i8> %bytes to <3 x i32>
  %at = getelementptr inbounds <4 x i32>, ptr addrspace(1) %out, i32 %id
  store <3 x i32> %wide, ptr addrspace(1) %at, align 4
  ret void
}

define i64 @field(ptr addrspace(5) %p, i64 %x, i32 %n) {
  %at = getelementptr i8, ptr addrspace(5) %p, i32 8
  store i64 %x, ptr addrspace(5) %at, align 4
  %is_small = icmp ult i32 %n, 100
  br i1 %is_small, label %shift, label %done
shift:
  %shifted = lshr i64 %x, 35
  br label %done
done:
  %result = phi i64 [ %x, %0 ], [ %shifted, %shift ]
  ret i64 %result
}
