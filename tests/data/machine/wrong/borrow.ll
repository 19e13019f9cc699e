; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=hawaii < %s
; A term of the product moves into the subtraction, which changes the borrow that decides whether it saturates.
define <2 x i64> @excess(<2 x i64> %a) {
  %product = mul nsw <2 x i64> %a, splat (i64 274877906943)
  %result = call <2 x i64> @llvm.usub.sat.v2i64(<2 x i64> %product, <2 x i64> splat (i64 65535))
  ret <2 x i64> %result
}
