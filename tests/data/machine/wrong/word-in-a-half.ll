; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -O0 < %s
; Each word is copied through a 16-bit register. Above -O0 the coalescer removes those copies, and the code is right.
define i64 @swapped(i64 %a) {
  %result = call i64 @llvm.bswap.i64(i64 %a)
  ret i64 %result
}
