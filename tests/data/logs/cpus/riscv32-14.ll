; What LLVM 14 does wrong on RISC-V and LLVM 22 does not, reduced from the alarms of tools/hunt_targets.py. See docs/logs.md.

; The expansion spreads the highest set bit down by 15 places, which is too few for 24 bits.
define i24 @odd_width(i24 %x) {
  %result = call i24 @llvm.ctlz.i24(i24 %x, i1 true)
  ret i24 %result
}

; The select becomes a sum, as if its arms differed by one in each lane. They do so only in lane 0. X86 does the same.
define <2 x i16> @nearly_constant_arms(<2 x i16> %x, <2 x i1> %is_first) {
  %bit = and <2 x i16> %x, <i16 1, i16 1>
  %zero = lshr <2 x i16> %bit, <i16 13, i16 13>
  %chosen = select <2 x i1> %is_first, <2 x i16> %zero, <2 x i16> <i16 -1, i16 255>
  %result = add <2 x i16> %zero, %chosen
  ret <2 x i16> %result
}

declare i24 @llvm.ctlz.i24(i24, i1)
