define void @gains_counting_up() {
entry:
  %a = alloca [256 x i32], align 4, addrspace(5)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %base = getelementptr i32, ptr addrspace(5) %a, i32 %i
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 200
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define void @gains_counting_down() {
entry:
  %a = alloca [256 x i32], align 4, addrspace(5)
  br label %loop
loop:
  %i = phi i32 [ 199, %entry ], [ %next, %loop ]
  %base = getelementptr i32, ptr addrspace(5) %a, i32 %i
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  %next = add i32 %i, -1
  %again = icmp sge i32 %next, 0
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define void @gains_up_to_a_masked_bound(i32 %x) {
entry:
  %a = alloca [256 x i32], align 4, addrspace(5)
  %n = and i32 %x, 127
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %base = getelementptr i32, ptr addrspace(5) %a, i32 %i
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, %n
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define void @gains_beside_the_counter() {
entry:
  %a = alloca [256 x i32], align 4, addrspace(5)
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %p = phi ptr addrspace(5) [ %a, %entry ], [ %q, %loop ]
  %at = getelementptr i8, ptr addrspace(5) %p, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  %q = getelementptr i8, ptr addrspace(5) %p, i32 8
  %next = add i32 %i, 1
  %again = icmp ne i32 %next, 100
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define void @unsafe_one_step_too_far() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 8, %entry ], [ %next, %loop ]
  %base = inttoptr i32 %i to ptr addrspace(5)
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  %next = add i32 %i, -4
  %again = icmp sge i32 %next, -4
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define void @unsafe_when_the_bound_is_skipped() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 4, %entry ], [ %next, %loop ]
  %base = inttoptr i32 %i to ptr addrspace(5)
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  %next = add i32 %i, -4
  %again = icmp ne i32 %next, 2
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
