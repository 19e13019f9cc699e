; RUN: llc -mtriple=amdgcn-amd-amdpal -mcpu=fiji < %s
; A part of the constant moves to soffset, which the range check leaves out, so a negative %offset is out of range.
define amdgpu_ps float @word(<4 x i32> inreg %buffer, i32 %offset) {
  %sum = add i32 %offset, 4096
  %result = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 %sum, i32 0)
  ret float %result
}
