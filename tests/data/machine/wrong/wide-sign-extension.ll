; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; GlobalISel extends a sign in the high word of a vector register from the low word. Many operations on i24 and i48 need that.
define signext i48 @same(i48 %a) {
  ret i48 %a
}
