; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -global-isel < %s
; GlobalISel makes a lane mask of the uniform comparison, and then reads bit 0 of it, so the result is wrong if lane 0 is off.
define i1 @both(i16 %a, i8 inreg %b) {
  %is_negative = icmp slt i16 %a, 0
  %is_positive = icmp sgt i8 %b, 0
  %result = select i1 %is_negative, i1 %is_positive, i1 false
  ret i1 %result
}
