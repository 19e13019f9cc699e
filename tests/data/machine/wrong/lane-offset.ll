; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250 < %s
; The offset is unsigned, and gfx1250 sign-extends it beside a scalar base.
define i8 @byte(ptr addrspace(1) inreg %base, i32 %offset) {
  %wide = zext i32 %offset to i64
  %at = getelementptr i8, ptr addrspace(1) %base, i64 %wide
  %result = load i8, ptr addrspace(1) %at
  ret i8 %result
}
