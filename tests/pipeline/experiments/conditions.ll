define void @gains_by_a_branch(i32 %i) {
  %a = alloca [256 x i32], align 4, addrspace(5)
  %ok = icmp ult i32 %i, 200
  br i1 %ok, label %then, label %exit
then:
  %base = getelementptr i32, ptr addrspace(5) %a, i32 %i
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  br label %exit
exit:
  ret void
}

define void @gains_by_the_other_edge(i32 %i) {
  %a = alloca [256 x i32], align 4, addrspace(5)
  %ok = icmp ugt i32 %i, 199
  br i1 %ok, label %exit, label %then
then:
  %base = getelementptr i32, ptr addrspace(5) %a, i32 %i
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  br label %exit
exit:
  ret void
}

define void @gains_by_two_tests(i32 %i) {
  %a = alloca [256 x i32], align 4, addrspace(5)
  %low = icmp sge i32 %i, 0
  %high = icmp slt i32 %i, 200
  %ok = select i1 %low, i1 %high, i1 false
  br i1 %ok, label %then, label %exit
then:
  %base = getelementptr i32, ptr addrspace(5) %a, i32 %i
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  br label %exit
exit:
  ret void
}

define void @gains_by_a_range_check(i32 %i) {
  %a = alloca [256 x i32], align 4, addrspace(5)
  %from = add i32 %i, -10
  %ok = icmp ult i32 %from, 100
  br i1 %ok, label %then, label %exit
then:
  %base = getelementptr i32, ptr addrspace(5) %a, i32 %i
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  br label %exit
exit:
  ret void
}

define void @gains_by_an_assume(i32 %i) {
  %a = alloca [256 x i32], align 4, addrspace(5)
  %ok = icmp ult i32 %i, 200
  call void @llvm.assume(i1 %ok)
  %base = getelementptr i32, ptr addrspace(5) %a, i32 %i
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}

define void @gains_in_divergent_flow(i32 %i) {
  %a = alloca [256 x i32], align 4, addrspace(5)
  %ok = icmp ult i32 %i, 200
  %if = call { i1, i64 } @llvm.amdgcn.if.i64(i1 %ok)
  %enters = extractvalue { i1, i64 } %if, 0
  br i1 %enters, label %then, label %exit
then:
  %base = getelementptr i32, ptr addrspace(5) %a, i32 %i
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  br label %exit
exit:
  ret void
}

define void @unsafe_on_the_other_edge(i32 %i) {
  %a = alloca [256 x i32], align 4, addrspace(5)
  %ok = icmp ult i32 %i, 200
  br i1 %ok, label %exit, label %then
then:
  %base = getelementptr i32, ptr addrspace(5) %a, i32 %i
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  br label %exit
exit:
  ret void
}

define void @unsafe_when_signed(i32 %i) {
  %a = alloca [256 x i32], align 4, addrspace(5)
  %ok = icmp slt i32 %i, 200
  br i1 %ok, label %then, label %exit
then:
  %base = getelementptr i32, ptr addrspace(5) %a, i32 %i
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  br label %exit
exit:
  ret void
}

define void @unsafe_after_the_join(i32 %i) {
  %a = alloca [256 x i32], align 4, addrspace(5)
  %ok = icmp ult i32 %i, 200
  br i1 %ok, label %then, label %join
then:
  br label %join
join:
  %base = getelementptr i32, ptr addrspace(5) %a, i32 %i
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}

; The assume is never reached if the call does not return.
define void @unproved_before_a_call(i32 %i) {
  %a = alloca [256 x i32], align 4, addrspace(5)
  %base = getelementptr i32, ptr addrspace(5) %a, i32 %i
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  call void @may_not_return()
  %ok = icmp ult i32 %i, 200
  call void @llvm.assume(i1 %ok)
  ret void
}

declare void @may_not_return()

; The first lane may have a negative %x, and leave.
define void @unproved_for_another_lane(i32 %x) {
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  %ok = icmp sge i32 %x, 0
  call void @llvm.amdgcn.kill(i1 %ok)
  call void @llvm.assume(i1 %ok)
  %base = inttoptr i32 %first to ptr addrspace(5)
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}
