; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -global-isel < %s
; With 16-bit registers, GlobalISel takes the low half for lane 1.
define <2 x i16> @second(<3 x i16> %a) {
  %result = shufflevector <3 x i16> %a, <3 x i16> zeroinitializer, <2 x i32> <i32 1, i32 3>
  ret <2 x i16> %result
}
