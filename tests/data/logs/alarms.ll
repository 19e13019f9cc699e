; More that LLVM 24 makes poison where it was not, reduced from tools/hunt.py's alarms. See docs/logs.md.

; Legalisation gives the flag to one `or` of 32 bits, so an overlap in one lane spoils the other.
define i16 @disjoint_lanes(<2 x i16> %a, <2 x i16> %b) {
  %both = or disjoint <2 x i16> %a, %b
  %high = extractelement <2 x i16> %both, i32 1
  ret i16 %high
}

; The two selects become one on the `and` of their conditions, of which the inner one may be poison.
define i64 @nested_selects(i32 %x, i32 %y, i64 %other) {
  %is_small = icmp ult i32 %x, 65536
  %quarter = ashr exact i32 %y, 2
  %is_ones = icmp eq i32 %quarter, -1
  %inner = select i1 %is_ones, i64 %other, i64 7
  %outer = select i1 %is_small, i64 %inner, i64 7
  ret i64 %outer
}

; Legalisation freezes the condition. The combiner drops that and the `nuw`, but leaves the `exact`.
define i64 @lost_freeze(i32 %x, i64 %other) {
  %rest = sub nuw i32 1079807012, %x
  %top = lshr exact i32 %x, 24
  %amount = and i32 %top, 31
  %part = sdiv i32 %x, 21
  %limit = lshr i32 %part, %amount
  %is_enough = icmp sge i32 %rest, %limit
  %result = select i1 %is_enough, i64 %other, i64 255
  ret i64 %result
}

; The bits go through a byte on the stack, whose upper half nothing clears. The combiner takes that half for zero.
define <3 x i16> @padding(i3 %x) {
  %bits = bitcast i3 %x to <3 x i1>
  %wide = zext <3 x i1> %bits to <3 x i16>
  ret <3 x i16> %wide
}
