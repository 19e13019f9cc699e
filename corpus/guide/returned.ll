; RUN: llc -mtriple=amdgcn -mcpu=fiji -start-before=amdgpu-isel < %s
; 33 registers are one too many, so the value is returned through a hidden pointer.
define <33 x i32> @returned() {
  ret <33 x i32> zeroinitializer
}
