; llc-22 adds 48 in the first function, and 64 in the second.
target triple = "amdgcn-amd-amdhsa"

@dynamic = external addrspace(3) global [0 x i32], align 16
@aligned = external addrspace(3) global [0 x i32], align 64

define amdgpu_kernel void @gains() "target-cpu"="gfx942" "amdgpu-lds-size"="36" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(3) @dynamic, i32 %lane
  store volatile i32 1, ptr addrspace(3) %at
  ret void
}

define amdgpu_kernel void @gains_at_its_alignment() "target-cpu"="gfx942" "amdgpu-lds-size"="36" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(3) @aligned, i32 %lane
  store volatile i32 1, ptr addrspace(3) %at
  ret void
}

; The index may be negative, and gfx6 would drop the store.
define amdgpu_kernel void @unproved_with_a_sign_check() "target-cpu"="tahiti" "amdgpu-lds-size"="36" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %index = sub i32 %lane, %group
  %at = getelementptr i32, ptr addrspace(3) @dynamic, i32 %index
  store volatile i32 1, ptr addrspace(3) %at
  ret void
}

define amdgpu_kernel void @unproved_past_the_immediate() "target-cpu"="gfx950" "amdgpu-lds-size"="65536" {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(3) @dynamic, i32 %lane
  store volatile i32 1, ptr addrspace(3) %at
  ret void
}
