; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 -global-isel < %s
; GlobalISel takes the first lane from another register than the second.
define <2 x i16> @twice(<4 x i16> %a, <4 x i16> %b, i16 %c) {
  %frozen = freeze <4 x i16> %b
  %first = insertelement <4 x i16> %frozen, i16 %c, i32 0
  %last = insertelement <4 x i16> %first, i16 1, i32 3
  %result = shufflevector <4 x i16> %a, <4 x i16> %last, <2 x i32> <i32 6, i32 6>
  ret <2 x i16> %result
}
