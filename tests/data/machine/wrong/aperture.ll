; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=fiji < %s
; Outside a kernel, the aperture of LDS is loaded from address 0xc4, and not from the implicit arguments.
define ptr @flat(ptr addrspace(3) %local) {
  %result = addrspacecast ptr addrspace(3) %local to ptr
  ret ptr %result
}
