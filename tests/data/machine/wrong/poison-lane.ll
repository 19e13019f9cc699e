; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s
; A lane of zero gives poison, which is -1 in the hardware. It is not masked, and so overwrites the lanes above it.
define <4 x i8> @counts(<4 x i8> %a) {
  %result = call <4 x i8> @llvm.ctlz.v4i8(<4 x i8> %a, i1 true)
  ret <4 x i8> %result
}
