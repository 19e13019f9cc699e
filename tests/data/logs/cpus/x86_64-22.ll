; What LLVM 22 does wrong on X86, reduced from the alarms of tools/hunt_targets.py. See docs/logs.md.
; A function's "target-cpu" is one that shows the fault.

; Each lane of %zero is zero or poison, so LLVM takes lane 2 for lane 3. For <-1, -1, 41, -1, …> lane 2 must be 0, and is 42.
define <8 x i16> @zero_or_poison(<8 x i16> %x) "target-cpu"="nehalem" {
  %zero = sub nuw <8 x i16> %x, splat (i16 -1)
  %moved = shufflevector <8 x i16> %zero, <8 x i16> poison, <8 x i32> <i32 0, i32 1, i32 3, i32 3, i32 4, i32 5, i32 6, i32 7>
  ret <8 x i16> %moved
}

; Lane 1 is not demanded of an `or` with all ones, so it becomes undefined, and the `disjoint` stays.
define <4 x i32> @undemanded_lane(i32 %a, i32 %b, i32 %c) "target-cpu"="nehalem" {
  %one = insertelement <4 x i32> poison, i32 %a, i32 0
  %two = insertelement <4 x i32> %one, i32 %b, i32 1
  %three = insertelement <4 x i32> %two, i32 %c, i32 2
  %result = or disjoint <4 x i32> %three, <i32 63, i32 -1, i32 30, i32 1>
  ret <4 x i32> %result
}

; The select becomes a mask of each arm, and neither arm is frozen. AArch64 does the same.
define <4 x i32> @masked_arms(<4 x i32> %x, <4 x i32> %y, <4 x i32> %z) "target-cpu"="x86-64" {
  %is_less = icmp slt <4 x i32> %z, %y
  %sum = add nuw <4 x i32> %x, %y
  %result = select <4 x i1> %is_less, <4 x i32> %sum, <4 x i32> %z
  ret <4 x i32> %result
}

; The select becomes an `or` with a mask, and the other arm is not frozen.
define i32 @ones_or_value(i32 %x, i32 %y) {
  %is_zero = icmp eq i32 %x, 0
  %half = lshr exact i32 %y, 1
  %result = select i1 %is_zero, i32 -1, i32 %half
  ret i32 %result
}

; A rotation by 0 becomes a generic shift by 16, which is poison.
define <8 x i16> @no_rotation(<8 x i16> %x) "target-cpu"="skylake-avx512" {
  %result = call <8 x i16> @llvm.fshl(<8 x i16> %x, <8 x i16> %x, <8 x i16> <i16 0, i16 8, i16 8, i16 8, i16 0, i16 8, i16 8, i16 8>)
  ret <8 x i16> %result
}

; A poison index gives a poison lane, but the load that stands for it has a poison address. AArch64 does the same.
define i32 @poison_index(<4 x i32> %x, i32 %bytes) {
  %index = lshr exact i32 %bytes, 2
  %result = extractelement <4 x i32> %x, i32 %index
  ret i32 %result
}
