; What LLVM 14 does wrong on AArch64 and LLVM 22 does not, reduced from the alarms of tools/hunt_targets.py. See docs/logs.md.

; The sum is promoted to 32 bits and keeps its `nuw`, though the new bits are undefined. Every target does this.
define i32 @promoted_flag(i16 %x, i16 %y) {
  %sum = add nuw i16 %x, %y
  %result = zext i16 %sum to i32
  ret i32 %result
}

; The comparison does not need the mask, so it is taken out, but the difference does.
define i8 @dropped_mask(i8 signext %x) {
  %sum = add i8 %x, 2
  %rest = call i8 @llvm.usub.sat.i8(i8 %sum, i8 32)
  %result = call i8 @llvm.ctlz.i8(i8 %rest, i1 false)
  ret i8 %result
}

; The select becomes an `or`, and its arm is not frozen. Every target does this.
define i1 @logical_or(i1 %is_set, i32 %x) {
  %zeros = call i32 @llvm.cttz.i32(i32 %x, i1 true)
  %is_odd = icmp eq i32 %zeros, 0
  %result = select i1 %is_set, i1 true, i1 %is_odd
  ret i1 %result
}

declare i8 @llvm.usub.sat.i8(i8, i8)
declare i8 @llvm.ctlz.i8(i8, i1)
declare i32 @llvm.cttz.i32(i32, i1)
