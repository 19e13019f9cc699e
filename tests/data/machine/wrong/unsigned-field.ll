; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s
; The combiner drops an unsigned field if its operand has enough sign bits, though those may be ones.
define i32 @low(i32 %a) {
  %result = call i32 @llvm.amdgcn.ubfe.i32(i32 %a, i32 0, i32 31)
  ret i32 %result
}
