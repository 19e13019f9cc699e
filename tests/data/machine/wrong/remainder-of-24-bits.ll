; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 < %s
; AMDGPUCodeGenPrepare divides in floating point, and for some large dividends its quotient is one too high.
define i64 @remainder(i64 %a) {
  %high = lshr i64 %a, 40
  %result = urem i64 %high, 15
  ret i64 %result
}
