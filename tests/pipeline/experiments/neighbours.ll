define void @gains(ptr addrspace(5) %p) {
  store i32 1, ptr addrspace(5) %p
  %at = getelementptr i8, ptr addrspace(5) %p, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}

define void @gains_from_a_later_access(ptr addrspace(5) %p) {
  %at = getelementptr i8, ptr addrspace(5) %p, i32 8
  store i32 1, ptr addrspace(5) %at
  %at2 = getelementptr i8, ptr addrspace(5) %p, i32 -4
  store i32 1, ptr addrspace(5) %at2
  ret void
}

; CodeGenPrepare leaves such copies of an address.
define void @gains_from_a_block_above(ptr addrspace(5) %p, i32 %i) {
  %first = getelementptr i32, ptr addrspace(5) %p, i32 %i
  store i32 1, ptr addrspace(5) %first
  br label %later
later:
  %base = getelementptr i32, ptr addrspace(5) %p, i32 %i
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}

define void @unsafe_above_the_base(ptr addrspace(5) %p) {
  %at = getelementptr i8, ptr addrspace(5) %p, i32 4
  store i32 1, ptr addrspace(5) %at
  %at2 = getelementptr i8, ptr addrspace(5) %p, i32 12
  store i32 1, ptr addrspace(5) %at2
  ret void
}

define void @unsafe_on_another_path(ptr addrspace(5) %p, i1 %c) {
  br i1 %c, label %then, label %join
then:
  store i32 1, ptr addrspace(5) %p
  br label %join
join:
  %at = getelementptr i8, ptr addrspace(5) %p, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}

define void @unproved_before_a_call(ptr addrspace(5) %p) {
  %at = getelementptr i8, ptr addrspace(5) %p, i32 4
  store i32 1, ptr addrspace(5) %at
  call void @may_not_return()
  store i32 1, ptr addrspace(5) %p
  ret void
}

declare void @may_not_return()
