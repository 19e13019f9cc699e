; RUN: llc -mtriple=amdgcn -mcpu=fiji -start-before=amdgpu-isel < %s
; One function for each rule that removes, narrows or merges a private access.

define void @unused_load_is_dropped(ptr addrspace(5) byval([64 x i8]) align 16 %p) {
  %at4 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 4
  %v = load i32, ptr addrspace(5) %at4
  ret void
}

define void @undefined_store_is_dropped(ptr addrspace(5) byval([64 x i8]) align 16 %p) {
  %at4 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 4
  %at8 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 8
  store i32 poison, ptr addrspace(5) %at4
  store volatile i32 poison, ptr addrspace(5) %at8
  ret void
}

define i32 @stored_value_is_forwarded(ptr addrspace(5) byval([64 x i8]) align 16 %p, i32 %x) {
  %at4 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 4
  %at8 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 8
  store i32 %x, ptr addrspace(5) %at4
  store i8 1, ptr addrspace(5) %at8
  %v = load i32, ptr addrspace(5) %at4
  ret i32 %v
}

define i32 @aliasing_store_stops_forwarding(ptr addrspace(5) byval([64 x i8]) align 16 %p, i32 %x, i32 %i) {
  %at4 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 4
  store i32 %x, ptr addrspace(5) %at4
  %any = getelementptr i32, ptr addrspace(5) %p, i32 %i
  store i32 1, ptr addrspace(5) %any
  %v = load i32, ptr addrspace(5) %at4
  ret i32 %v
}

define i32 @equal_loads_are_one(ptr addrspace(5) byval([64 x i8]) align 16 %p) {
  %at4 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 4
  %at8 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 8
  %a = load i32, ptr addrspace(5) %at4
  store i8 1, ptr addrspace(5) %at8
  %b = load i32, ptr addrspace(5) %at4
  %sum = add i32 %a, %b
  ret i32 %sum
}

define void @overwritten_store_is_dropped(ptr addrspace(5) byval([64 x i8]) align 16 %p, i16 %x, i32 %y) {
  %at4 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 4
  %at6 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 6
  store i16 %x, ptr addrspace(5) %at6
  store i32 %y, ptr addrspace(5) %at4
  ret void
}

define void @storing_what_was_loaded_is_dropped(ptr addrspace(5) byval([64 x i8]) align 16 %p) {
  %at4 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 4
  %v = load i32, ptr addrspace(5) %at4
  store i32 %v, ptr addrspace(5) %at4
  ret void
}

define i32 @only_the_used_lane_is_loaded(ptr addrspace(5) byval([64 x i8]) align 16 %p) {
  %at16 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 16
  %all = load <4 x i32>, ptr addrspace(5) %at16
  %one = extractelement <4 x i32> %all, i32 2
  ret i32 %one
}

define i32 @only_the_high_half_is_loaded(ptr addrspace(5) byval([64 x i8]) align 16 %p) {
  %at8 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 8
  %all = load i64, ptr addrspace(5) %at8
  %high = lshr i64 %all, 32
  %half = trunc i64 %high to i32
  ret i32 %half
}

define void @only_the_inserted_lane_is_stored(ptr addrspace(5) byval([64 x i8]) align 16 %p, i32 %x) {
  %at16 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 16
  %old = load <4 x i32>, ptr addrspace(5) %at16
  %new = insertelement <4 x i32> %old, i32 %x, i32 1
  store <4 x i32> %new, ptr addrspace(5) %at16
  ret void
}

define void @undefined_lanes_are_not_stored(ptr addrspace(5) byval([64 x i8]) align 16 %p, i32 %x) {
  %at32 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 32
  %some = insertelement <8 x i32> poison, i32 %x, i32 1
  store <8 x i32> %some, ptr addrspace(5) %at32
  ret void
}

define void @constants_merge(ptr addrspace(5) byval([64 x i8]) align 16 %p) {
  %at4 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 4
  %at5 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 5
  %at6 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 6
  %at7 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 7
  store i8 1, ptr addrspace(5) %at4
  store i8 2, ptr addrspace(5) %at5
  store i8 3, ptr addrspace(5) %at6
  store i8 4, ptr addrspace(5) %at7
  ret void
}

define void @misaligned_constants_do_not_merge(ptr addrspace(5) byval([64 x i8]) align 16 %p) {
  %at2 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 2
  %at4 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 4
  store i16 1, ptr addrspace(5) %at2
  store i16 2, ptr addrspace(5) %at4
  ret void
}

define void @lanes_merge(ptr addrspace(5) byval([64 x i8]) align 16 %p, <4 x i16> %v) {
  %at4 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 4
  %at6 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 6
  %a = extractelement <4 x i16> %v, i32 3
  %b = extractelement <4 x i16> %v, i32 0
  store i16 %a, ptr addrspace(5) %at4
  store i16 %b, ptr addrspace(5) %at6
  ret void
}

define void @loads_merge(ptr addrspace(5) byval([64 x i8]) align 16 %p) {
  %at4 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 4
  %at6 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 6
  %at16 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 16
  %at18 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 18
  %a = load i16, ptr addrspace(5) %at16
  %b = load i16, ptr addrspace(5) %at18
  store i16 %a, ptr addrspace(5) %at4
  store i16 %b, ptr addrspace(5) %at6
  ret void
}

define void @odd_sizes_are_split(ptr addrspace(5) byval([64 x i8]) align 16 %p, i24 %a, <3 x i16> %b) {
  %at4 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 4
  %at8 = getelementptr inbounds i8, ptr addrspace(5) %p, i32 8
  store i24 %a, ptr addrspace(5) %at4
  store <3 x i16> %b, ptr addrspace(5) %at8
  ret void
}

define void @store_to_a_dead_object_is_dropped(i32 %x) {
  %local = alloca [4 x i32], addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %local)
  %second = getelementptr i32, ptr addrspace(5) %local, i32 1
  store i32 %x, ptr addrspace(5) %second
  call void @llvm.lifetime.end.p5(ptr addrspace(5) %local)
  ret void
}

define i32 @offset_leaves_a_shared_shift(i16 zeroext %raw) {
  %index = zext i16 %raw to i32
  %next = add i32 %index, 3
  %scaled = shl i32 %next, 2
  %address = inttoptr i32 %scaled to ptr addrspace(5)
  store i32 0, ptr addrspace(5) %address
  ret i32 %next
}

define void @lane_of_a_vector_of_pointers(<2 x i32> %raw) {
  %small = and <2 x i32> %raw, splat (i32 255)
  %bases = inttoptr <2 x i32> %small to <2 x ptr addrspace(5)>
  %fields = getelementptr i8, <2 x ptr addrspace(5)> %bases, i32 20
  %address = extractelement <2 x ptr addrspace(5)> %fields, i32 1
  store i8 0, ptr addrspace(5) %address
  ret void
}

define void @loaded_pointer_cannot_reach_a_hidden_slot(ptr addrspace(1) %out) {
  %slot = alloca ptr addrspace(1), addrspace(5)
  store ptr addrspace(1) %out, ptr addrspace(5) %slot
  %first = load ptr addrspace(1), ptr addrspace(5) %slot
  store i32 1, ptr addrspace(1) %first
  %again = load ptr addrspace(1), ptr addrspace(5) %slot
  %next = getelementptr i32, ptr addrspace(1) %again, i32 1
  store i32 2, ptr addrspace(1) %next
  ret void
}
