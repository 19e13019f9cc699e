define void @gains(i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %base = inttoptr i32 %i to ptr addrspace(5)
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  %sum = add i32 %i, 4
  %next = and i32 %sum, 1020
  %again = xor i1 %c, true
  br i1 %again, label %loop, label %exit
exit:
  ret void
}

define void @unsafe(i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 4, %entry ], [ %next, %loop ]
  %base = inttoptr i32 %i to ptr addrspace(5)
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  %next = add i32 %i, -4
  %again = xor i1 %c, true
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
