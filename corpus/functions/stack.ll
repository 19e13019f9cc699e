; RUN: llc -mtriple=amdgcn -mcpu=fiji -start-before=amdgpu-isel < %s
; Accesses that the calling convention and legalisation make, and addresses on the stack pointer.

declare void @takes_three(<31 x i32>, i32, i32, i32)
declare void @takes_copy(ptr addrspace(5) byval([5 x i32]) align 4)

; The last argument register carries the work-item ids, so one lane is on the stack.
define <16 x float> @returns_a_stack_argument(<16 x float> %a, <16 x float> %b) {
  %sum = fadd <16 x float> %a, %b
  ret <16 x float> %sum
}

define i32 @keeps_the_unused_half(<31 x i32> %fill, i64 %size) {
  %low = trunc i64 %size to i32
  ret i32 %low
}

define i8 @narrows_a_byte_argument(<31 x i32> %fill, i8 %byte) {
  %next = add i8 %byte, 1
  ret i8 %next
}

define void @passes_variables(<31 x i32> %fill, i32 inreg %x) {
  call void @takes_three(<31 x i32> %fill, i32 %x, i32 %x, i32 %x)
  ret void
}

define void @passes_constants(<31 x i32> %fill) {
  call void @takes_three(<31 x i32> %fill, i32 1, i32 2, i32 3)
  ret void
}

define void @passes_its_own_on(<31 x i32> %fill, i32 %a, i32 %b, i32 %c) {
  call void @takes_three(<31 x i32> %fill, i32 %a, i32 %b, i32 %c)
  ret void
}

; The first argument is in place already.
define void @jumps_with_two_swapped(<31 x i32> %fill, i32 %a, i32 %b, i32 %c) {
  tail call void @takes_three(<31 x i32> %fill, i32 %a, i32 %c, i32 %b)
  ret void
}

define void @has_no_room_to_jump(<31 x i32> %fill, i32 inreg %a) {
  tail call void @takes_three(<31 x i32> %fill, i32 %a, i32 %a, i32 %a)
  ret void
}

define void @passes_a_copy(ptr addrspace(5) %p) {
  call void @takes_copy(ptr addrspace(5) byval([5 x i32]) align 4 %p)
  ret void
}

define amdgpu_gfx i32 @runs_out_of_scalar_registers(<26 x i32> inreg %fill, i32 inreg %last) {
  ret i32 %last
}

define i32 @indexes_a_long_vector(<2 x i32> inreg %pair, i32 inreg %at) {
  %long = shufflevector <2 x i32> %pair, <2 x i32> poison, <64 x i32> zeroinitializer
  %changed = insertelement <64 x i32> %long, i32 %at, i32 5
  %lane = extractelement <64 x i32> %changed, i32 %at
  ret i32 %lane
}

define void @inserts_twice(ptr addrspace(1) %p, i32 %first, i32 %second) {
  %old = load <18 x i32>, ptr addrspace(1) %p
  %once = insertelement <18 x i32> %old, i32 1, i32 %first
  %twice = insertelement <18 x i32> %once, i32 2, i32 %second
  store <18 x i32> %twice, ptr addrspace(1) %p
  ret void
}

define i32 @loads_one_indexed_lane(ptr addrspace(5) %p, i32 %at) {
  %vector = load <8 x i32>, ptr addrspace(5) %p
  %lane = extractelement <8 x i32> %vector, i32 %at
  ret i32 %lane
}

define void @allocates_late(i32 inreg %count) {
  %plain = alloca i16, i32 %count, addrspace(5)
  %in_plain = getelementptr i8, ptr addrspace(5) %plain, i32 6
  store volatile i16 1, ptr addrspace(5) %in_plain
  %aligned = alloca i16, i32 %count, align 32, addrspace(5)
  %in_aligned = getelementptr i8, ptr addrspace(5) %aligned, i32 6
  store volatile i16 2, ptr addrspace(5) %in_aligned
  ret void
}

define <20 x i32> @has_few_registers() "amdgpu-num-vgpr"="12" {
  ret <20 x i32> zeroinitializer
}

define amdgpu_gfx <129 x i32> @fills_its_registers() "amdgpu-waves-per-eu"="30" {
  ret <129 x i32> zeroinitializer
}

define void @casts_to_flat_and_back() {
  %slot = alloca i64, align 8, addrspace(5)
  %flat = addrspacecast ptr addrspace(5) %slot to ptr
  %bits = ptrtoint ptr %flat to i32
  %odd = or i32 %bits, 1
  %byte = inttoptr i32 %odd to ptr addrspace(5)
  store volatile i8 0, ptr addrspace(5) %byte
  ret void
}
