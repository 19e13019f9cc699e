; RUN: llc -mtriple=amdgcn -mcpu=fiji -start-before=amdgpu-isel < %s
; Values too large for the 32 return registers, and so stored through the hidden pointer.

define <33 x i32> @vector_of_33(ptr addrspace(1) %from) {
  %value = load <33 x i32>, ptr addrspace(1) %from
  ret <33 x i32> %value
}

define [40 x float] @array_of_40_floats(ptr addrspace(1) %from) {
  %value = load [40 x float], ptr addrspace(1) %from
  ret [40 x float] %value
}

define <17 x double> @vector_of_17_doubles(ptr addrspace(1) %from) {
  %value = load <17 x double>, ptr addrspace(1) %from
  ret <17 x double> %value
}

define <128 x i8> @vector_of_128_bytes(ptr addrspace(1) %from) {
  %value = load <128 x i8>, ptr addrspace(1) %from
  ret <128 x i8> %value
}

define <65 x half> @vector_of_65_halves(ptr addrspace(1) %from) {
  %value = load <65 x half>, ptr addrspace(1) %from
  ret <65 x half> %value
}

define { <32 x i32>, i32 } @vector_then_word(ptr addrspace(1) %from) {
  %value = load { <32 x i32>, i32 }, ptr addrspace(1) %from
  ret { <32 x i32>, i32 } %value
}

define { i8, <32 x i32> } @byte_then_vector(ptr addrspace(1) %from) {
  %value = load { i8, <32 x i32> }, ptr addrspace(1) %from
  ret { i8, <32 x i32> } %value
}

define { [3 x { i16, i64 }], { <8 x float>, [2 x <4 x ptr>] } } @nested(ptr addrspace(1) %from) {
  %value = load { [3 x { i16, i64 }], { <8 x float>, [2 x <4 x ptr>] } }, ptr addrspace(1) %from
  ret { [3 x { i16, i64 }], { <8 x float>, [2 x <4 x ptr>] } } %value
}

define <{ i8, [32 x i32], i16 }> @packed(ptr addrspace(1) %from) {
  %value = load <{ i8, [32 x i32], i16 }>, ptr addrspace(1) %from
  ret <{ i8, [32 x i32], i16 }> %value
}

define [34 x i16] @zero_halfwords() {
  ret [34 x i16] zeroinitializer
}

define <33 x i32> @nothing_defined() {
  ret <33 x i32> poison
}

define [33 x i32] @only_the_ends_defined(i32 %first, i32 %last) {
  %some = insertvalue [33 x i32] poison, i32 %first, 0
  %both = insertvalue [33 x i32] %some, i32 %last, 32
  ret [33 x i32] %both
}

define <33 x i32> @two_returns(ptr addrspace(1) %from, i1 inreg %is_empty) {
entry:
  br i1 %is_empty, label %empty, label %full

empty:
  ret <33 x i32> zeroinitializer

full:
  %value = load <33 x i32>, ptr addrspace(1) %from
  ret <33 x i32> %value
}
