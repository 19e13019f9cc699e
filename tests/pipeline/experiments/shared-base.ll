define void @gains_for_a_pair(ptr addrspace(3) %tile) "target-cpu"="gfx942" {
  %at = getelementptr i8, ptr addrspace(3) %tile, i32 1300
  store <2 x i32> zeroinitializer, ptr addrspace(3) %at, align 4
  ret void
}

define void @gains_at_the_end_of_a_window(ptr addrspace(3) %tile) "target-cpu"="gfx942" {
  %at = getelementptr i8, ptr addrspace(3) %tile, i32 2044
  store <2 x i32> zeroinitializer, ptr addrspace(3) %at, align 4
  ret void
}

define void @gains_in_private_memory(ptr addrspace(5) %p) "target-cpu"="gfx900" {
  %at = getelementptr i8, ptr addrspace(5) %p, i32 5000
  store i32 1, ptr addrspace(5) %at
  ret void
}

; The new base, %p + 4096, may be negative.
define void @unproved_with_a_sign_check(ptr addrspace(5) %p) "target-cpu"="fiji" {
  %at = getelementptr i8, ptr addrspace(5) %p, i32 5000
  store i32 1, ptr addrspace(5) %at
  ret void
}

define void @unproved_between_two_halves(ptr addrspace(3) %tile) "target-cpu"="gfx942" {
  %at = getelementptr i8, ptr addrspace(3) %tile, i32 1302
  store <2 x i32> zeroinitializer, ptr addrspace(3) %at, align 4
  ret void
}
