define void @gains(i32 %x, i32 %y, i1 %c0, i1 %c1, i1 %c2, i1 %c3) {
  %v0 = and i32 %x, 1020
  %m0 = and i32 %y, 4
  %u0 = xor i32 %v0, %m0
  %v1 = select i1 %c0, i32 %u0, i32 8
  %m1 = and i32 %y, 8
  %u1 = xor i32 %v1, %m1
  %v2 = select i1 %c1, i32 %u1, i32 16
  %m2 = and i32 %y, 16
  %u2 = xor i32 %v2, %m2
  %v3 = select i1 %c2, i32 %u2, i32 24
  %m3 = and i32 %y, 32
  %u3 = xor i32 %v3, %m3
  %v4 = select i1 %c3, i32 %u3, i32 32
  %base = inttoptr i32 %v4 to ptr addrspace(5)
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}

define void @unsafe(i32 %x, i32 %y, i1 %c0, i1 %c1, i1 %c2, i1 %c3) {
  %v0 = and i32 %x, 1020
  %u0 = xor i32 %v0, %y
  %v1 = select i1 %c0, i32 %u0, i32 8
  %m1 = and i32 %y, 8
  %u1 = xor i32 %v1, %m1
  %v2 = select i1 %c1, i32 %u1, i32 16
  %m2 = and i32 %y, 16
  %u2 = xor i32 %v2, %m2
  %v3 = select i1 %c2, i32 %u2, i32 24
  %m3 = and i32 %y, 32
  %u3 = xor i32 %v3, %m3
  %v4 = select i1 %c3, i32 %u3, i32 32
  %base = inttoptr i32 %v4 to ptr addrspace(5)
  %at = getelementptr i8, ptr addrspace(5) %base, i32 4
  store volatile i32 1, ptr addrspace(5) %at
  ret void
}
