; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1250 -global-isel < %s
; GlobalISel selects v_bfe_u32 with a width of 32, which the hardware reads as 0.
define i64 @low(i64 %a) {
  %raised = shl nsw i64 %a, 32
  %result = lshr i64 %raised, 32
  ret i64 %result
}
