; LLVM 24 turns the select into an `and`, which is poison where the shift is, even if the select would not have taken it.
define i32 @guarded(i32 %flag, i32 %x) {
  %is_negative = icmp slt i32 %flag, 0
  %sixteenth = ashr exact i32 %x, 4
  %result = select i1 %is_negative, i32 %sixteenth, i32 0
  ret i32 %result
}
