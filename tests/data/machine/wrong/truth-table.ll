; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 < %s
; One v_bitop3_b32 is selected, with the wrong table.
define i32 @mix(i32 %a, i32 %b, i32 %c) {
  %both = and i32 %c, %a
  %odd = xor i32 %both, %b
  %any = or i32 %odd, %a
  %result = xor i32 %any, %odd
  ret i32 %result
}
