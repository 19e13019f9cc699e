; RUN: llc -mcpu=fiji -start-before=amdgpu-isel < %s
; Accesses that get narrower, wider or fewer, and bases whose bits LLVM does or does not know.
target triple = "amdgcn-amd-amdhsa"

@BFE_U32 = addrspace(1) global i32 0
@placed = addrspace(3) global i32 poison, !absolute_symbol !0

define i64 @masks_the_high_half(ptr addrspace(5) %p) {
  %wide = load i64, ptr addrspace(5) %p, align 8
  %high = and i64 %wide, -4294967296
  ret i64 %high
}

define i64 @masks_three_bytes(ptr addrspace(5) %p) {
  %wide = load i64, ptr addrspace(5) %p, align 8
  %low = and i64 %wide, 16777215
  ret i64 %low
}

define i8 @takes_a_byte_of_two(ptr addrspace(5) %p) {
  %both = load i16, ptr addrspace(5) %p, align 2
  %shifted = lshr i16 %both, 8
  %byte = trunc i16 %shifted to i8
  ret i8 %byte
}

define i32 @takes_a_lane(ptr addrspace(5) %p) {
  %vector = load <4 x i32>, ptr addrspace(5) %p, align 16
  %lane = extractelement <4 x i32> %vector, i32 2
  ret i32 %lane
}

define void @sets_one_bit(ptr addrspace(5) sret(i32) %p) {
  %old = load i32, ptr addrspace(5) %p, align 4
  %new = or i32 %old, 1048576
  store i32 %new, ptr addrspace(5) %p, align 4
  ret void
}

define void @replaces_one_byte(ptr addrspace(5) sret(i32) %p, i8 %byte) {
  %old = load i32, ptr addrspace(5) %p, align 4
  %kept = and i32 %old, -65281
  %wide = zext i8 %byte to i32
  %field = shl i32 %wide, 8
  %new = or i32 %kept, %field
  store i32 %new, ptr addrspace(5) %p, align 4
  ret void
}

define i16 @loads_byte_by_byte(ptr addrspace(5) %p) {
  %q = getelementptr inbounds i8, ptr addrspace(5) %p, i32 1
  %first = load i8, ptr addrspace(5) %p, align 2
  %second = load i8, ptr addrspace(5) %q, align 1
  %high = zext i8 %first to i16
  %low = zext i8 %second to i16
  %shifted = shl i16 %high, 8
  %both = or i16 %shifted, %low
  ret i16 %both
}

define void @stores_byte_by_byte(ptr addrspace(5) %p, i32 %x) {
  %q = getelementptr inbounds i8, ptr addrspace(5) %p, i32 1
  %shifted = lshr i32 %x, 8
  %low = trunc i32 %x to i8
  %high = trunc i32 %shifted to i8
  store i8 %low, ptr addrspace(5) %p, align 2
  store i8 %high, ptr addrspace(5) %q, align 1
  ret void
}

; The first value is a constant only once it is combined.
define void @merges_a_computed_zero(ptr addrspace(5) %p, i8 %x) {
  %even = shl i8 %x, 1
  %zero = and i8 %even, 1
  %q = getelementptr i8, ptr addrspace(5) %p, i32 1
  store i8 %zero, ptr addrspace(5) %p, align 2
  store i8 7, ptr addrspace(5) %q, align 1
  ret void
}

define void @merges_only_like_stores(ptr addrspace(5) sret([3 x i16]) %p) {
  %second = getelementptr inbounds i8, ptr addrspace(5) %p, i32 2
  %third = getelementptr inbounds i8, ptr addrspace(5) %p, i32 4
  %fourth = getelementptr inbounds i8, ptr addrspace(5) %p, i32 6
  store i16 1, ptr addrspace(5) %p, align 8, !nontemporal !1
  store i16 2, ptr addrspace(5) %second, align 2, !nontemporal !1
  store i16 3, ptr addrspace(5) %third, align 4, !nontemporal !1
  store i16 4, ptr addrspace(5) %fourth, align 2
  ret void
}

define i32 @forwards_past_what_writes_nothing(ptr addrspace(5) %p, ptr %flat, <4 x i32> inreg %buffer) {
  store i32 9, ptr addrspace(5) %p
  %is_shared = call i1 @llvm.amdgcn.is.shared(ptr %flat)
  %read = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %buffer, i32 0, i32 0, i32 0)
  %made = call i32 asm "v_mov_b32 $0, 1", "=v"()
  %again = load i32, ptr addrspace(5) %p
  %sum = add i32 %read, %made
  %result = select i1 %is_shared, i32 %again, i32 %sum
  ret i32 %result
}

define i32 @reloads_after_a_clobber(ptr addrspace(5) %p) {
  store i32 9, ptr addrspace(5) %p
  %made = call i32 asm "v_mov_b32 $0, 1", "=v,~{memory}"()
  %again = load i32, ptr addrspace(5) %p
  %sum = add i32 %again, %made
  ret i32 %sum
}

define i32 @loads_an_invariant_once(ptr addrspace(5) %p, ptr addrspace(5) %other) {
  %before = load i32, ptr addrspace(5) %p, !invariant.load !2
  store i32 %before, ptr addrspace(5) %other
  %after = load i32, ptr addrspace(5) %p, !invariant.load !2
  ret i32 %after
}

; LLVM does not look into the chain of a copy of so many pieces.
define i32 @reloads_after_a_long_copy(ptr addrspace(1) %from) {
  %copy = alloca [80 x i32], align 4, addrspace(5)
  call void @llvm.memcpy.p5.p1.i32(ptr addrspace(5) align 4 %copy, ptr addrspace(1) align 4 %from, i32 260, i1 false)
  %last = getelementptr inbounds i8, ptr addrspace(5) %copy, i32 256
  %value = load i32, ptr addrspace(5) %last
  ret i32 %value
}

define void @based_on_counts(i32 %x, <2 x i32> %v) {
  %poison_at_zero = call i32 @llvm.cttz.i32(i32 %x, i1 true)
  %first = inttoptr i32 %poison_at_zero to ptr addrspace(5)
  %in_first = getelementptr i8, ptr addrspace(5) %first, i32 1
  store volatile i8 0, ptr addrspace(5) %in_first
  %count = call i32 @llvm.ctlz.i32(i32 %x, i1 false)
  %second = inttoptr i32 %count to ptr addrspace(5)
  %in_second = getelementptr i8, ptr addrspace(5) %second, i32 2
  store volatile i8 0, ptr addrspace(5) %in_second
  %small = lshr <2 x i32> %v, splat (i32 20)
  %sum = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %small)
  %third = inttoptr i32 %sum to ptr addrspace(5)
  %in_third = getelementptr i8, ptr addrspace(5) %third, i32 3
  store volatile i8 0, ptr addrspace(5) %in_third
  ret void
}

define void @based_on_globals() {
  %named = ptrtoint ptr addrspace(1) @BFE_U32 to i32
  %first = inttoptr i32 %named to ptr addrspace(5)
  %in_first = getelementptr i8, ptr addrspace(5) %first, i32 1
  store volatile i8 0, ptr addrspace(5) %in_first
  %place = ptrtoint ptr addrspace(3) @placed to i32
  %second = inttoptr i32 %place to ptr addrspace(5)
  %in_second = getelementptr i8, ptr addrspace(5) %second, i32 2
  store volatile i8 0, ptr addrspace(5) %in_second
  ret void
}

!0 = !{i32 64, i32 65}
!1 = !{i32 1}
!2 = !{}
