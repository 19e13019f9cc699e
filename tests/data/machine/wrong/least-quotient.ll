; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 < %s
; AMDGPUCodeGenPrepare divides in 32 bits, though -2^31 / -1 needs 33.
define i64 @quotient(i32 %a, i32 %b) {
  %a.wide = sext i32 %a to i64
  %b.wide = sext i32 %b to i64
  %result = sdiv i64 %a.wide, %b.wide
  ret i64 %result
}
