; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 < %s
; Only five bits of the width count, but s_bfe_i32 is given all of them, and reads seven.
define i32 @bit(i32 inreg %a) {
  %result = call i32 @llvm.amdgcn.sbfe.i32(i32 %a, i32 24, i32 33)
  ret i32 %result
}
