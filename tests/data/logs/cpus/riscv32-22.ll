; What LLVM 22 does wrong on RISC-V, reduced from the alarms of tools/hunt_targets.py. See docs/logs.md.

; One half of the result is chosen from zero and a shift by too much. That choice becomes an `and`, with no freeze.
define i64 @wide_shift(i1 %bit, i64 %amount) {
  %one = zext i1 %bit to i64
  %within = and i64 %amount, 63
  %result = shl i64 %one, %within
  ret i64 %result
}

; The expansion of `abs` freezes its operand. The combiner drops that freeze, and leaves the `nuw` above it.
define i32 @lost_freeze(i32 %x) {
  %sum = add nuw i32 %x, 65535
  %amount = and i32 %sum, 31
  %mixed = call i32 @llvm.fshl(i32 %sum, i32 65280, i32 %amount)
  %size = call i32 @llvm.abs(i32 %mixed, i1 true)
  %by = and i32 %x, 31
  %part = lshr i32 %size, %by
  %result = call i32 @llvm.smax(i32 %part, i32 1)
  ret i32 %result
}
