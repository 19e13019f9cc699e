; RUN: llc -mtriple=amdgcn -mcpu=fiji -start-before=amdgpu-isel < %s
; Two bf16 lanes share a register from gfx8 on, and take one each before that.

define <64 x bfloat> @lanes_64(ptr addrspace(1) %from) {
  %value = load <64 x bfloat>, ptr addrspace(1) %from
  ret <64 x bfloat> %value
}

define <66 x bfloat> @lanes_66(ptr addrspace(1) %from) {
  %value = load <66 x bfloat>, ptr addrspace(1) %from
  ret <66 x bfloat> %value
}

define <128 x bfloat> @lanes_128(ptr addrspace(1) %from) {
  %value = load <128 x bfloat>, ptr addrspace(1) %from
  ret <128 x bfloat> %value
}

define <32 x double> @widened_to_double(ptr addrspace(1) %from) {
  %narrow = load <32 x bfloat>, ptr addrspace(1) %from
  %wide = fpext <32 x bfloat> %narrow to <32 x double>
  ret <32 x double> %wide
}

define { <32 x i32>, bfloat } @one_past_the_registers(bfloat %last, <32 x i32> %rest) {
  %some = insertvalue { <32 x i32>, bfloat } poison, <32 x i32> %rest, 0
  %both = insertvalue { <32 x i32>, bfloat } %some, bfloat %last, 1
  ret { <32 x i32>, bfloat } %both
}
