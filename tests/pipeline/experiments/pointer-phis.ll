define void @gains(i1 %c) {
entry:
  %a = alloca [256 x i32], align 4, addrspace(5)
  %b = alloca [8 x i32], align 4, addrspace(5)
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %base = phi ptr addrspace(5) [ %a, %entry ], [ %b, %other ]
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}

define void @unsafe(i1 %c, ptr addrspace(5) %p) {
entry:
  %a = alloca [256 x i32], align 4, addrspace(5)
  %b = alloca [8 x i32], align 4, addrspace(5)
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %base = phi ptr addrspace(5) [ %a, %entry ], [ %p, %other ]
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}
