define void @gains_in_two_steps(ptr addrspace(5) %p) {
  %base = getelementptr inbounds i8, ptr addrspace(5) %p, i32 16
  %at = getelementptr inbounds i8, ptr addrspace(5) %base, i32 -4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}

define void @gains_by_an_attribute(ptr addrspace(5) dereferenceable(64) %p) {
  br label %later
later:
  %at = getelementptr i8, ptr addrspace(5) %p, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}

define void @gains_for_a_piece(ptr addrspace(5) %p) {
  store volatile i64 1, ptr addrspace(5) %p
  ret void
}

define void @gains_in_flat_memory(ptr %p) "target-cpu"="gfx942" {
  %base = getelementptr inbounds i8, ptr %p, i32 16
  %at = getelementptr inbounds i8, ptr %base, i32 8
  store volatile i32 1, ptr %at
  ret void
}

; The selector sees (%p + 4 * %i) + 4, and %i may be -1.
define void @unsafe_after_reassociation(ptr addrspace(5) %p, i32 %i) {
  %j = add nsw i32 %i, 1
  %at = getelementptr inbounds i32, ptr addrspace(5) %p, i32 %j
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}

define void @unsafe_when_one_step_lacks_it(ptr addrspace(5) %p) {
  %base = getelementptr i8, ptr addrspace(5) %p, i32 8
  %at = getelementptr inbounds i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}

define void @unsafe_when_it_may_be_null(ptr addrspace(5) dereferenceable_or_null(64) %p) {
  %at = getelementptr i8, ptr addrspace(5) %p, i32 5
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}

define void @unsafe_in_flat_memory(ptr %p) "target-cpu"="gfx942" {
  %at = getelementptr i8, ptr %p, i32 8
  store volatile i32 1, ptr %at
  ret void
}

define void @unsafe_when_the_object_is_empty(ptr addrspace(5) byref({}) %p) {
  %at = getelementptr i8, ptr addrspace(5) %p, i32 4
  store i32 1, ptr addrspace(5) %at
  ret void
}

; The call may not return, and then nothing is promised.
define void @unproved_before_the_promise(ptr addrspace(5) %p, ptr addrspace(1) %out) {
  %at = getelementptr i8, ptr addrspace(5) %p, i32 4
  store i32 1, ptr addrspace(5) %at
  call void @llvm.amdgcn.s.sethalt(i32 1)
  %object = call dereferenceable(4) ptr addrspace(5) @llvm.launder.invariant.group.p5(ptr addrspace(5) %p)
  store ptr addrspace(5) %object, ptr addrspace(1) %out
  ret void
}
