; Loads of which a part is used, and narrow scalar loads.
; tools/record_corpus.py writes what follows each `; LLVM N CPU:`.
target triple = "amdgcn-amd-amdhsa"

; Only the word that holds a 16-bit lane is read.
; LLVM 22 gfx942: global:global:4@8
define i16 @one_half(ptr addrspace(1) %p) {
  %all = load <8 x i16>, ptr addrspace(1) %p
  %lane = extractelement <8 x i16> %all, i32 5
  ret i16 %lane
}

; Bytes of two words keep the load whole.
; LLVM 22 gfx942: global:global:16@0 global:global:1@0
define void @two_bytes(ptr addrspace(1) %p, ptr addrspace(1) %out) {
  %all = load <16 x i8>, ptr addrspace(1) %p
  %a = extractelement <16 x i8> %all, i32 3
  %b = extractelement <16 x i8> %all, i32 9
  %sum = add i8 %a, %b
  store volatile i8 %sum, ptr addrspace(1) %out
  ret void
}

; The high word of a 64-bit lane is all that a shift needs.
; LLVM 22 gfx942: private:scratch:4@12
define i64 @high_word(ptr addrspace(5) %p) {
  %all = load <2 x i64>, ptr addrspace(5) %p
  %lane = extractelement <2 x i64> %all, i32 1
  %high = lshr i64 %lane, 40
  ret i64 %high
}

; A load of floats is not narrowed.
; LLVM 22 gfx942: global:global:16@0
define float @one_float(ptr addrspace(1) %p) {
  %all = load <4 x float>, ptr addrspace(1) %p
  %lane = extractelement <4 x float> %all, i32 2
  %twice = fadd float %lane, %lane
  ret float %twice
}

; The first three lanes are a load of their own.
; LLVM 22 gfx942: global:global:12@0 global:global:12@0
define void @three_lanes(ptr addrspace(1) %p, ptr addrspace(1) %out) {
  %all = load <4 x i32>, ptr addrspace(1) %p
  %three = shufflevector <4 x i32> %all, <4 x i32> poison, <3 x i32> <i32 0, i32 1, i32 2>
  store <3 x i32> %three, ptr addrspace(1) %out
  ret void
}

; With 16-bit registers, a cut from 64 bits to 16 extracts no word.
; LLVM 22 tahiti: local:ds:2@0 local:ds:4@0
; LLVM 22 gfx942: local:ds:2@0 local:ds:8@0
define void @cut_at_once(ptr addrspace(3) %p, ptr addrspace(3) %out) {
  %all = load i64, ptr addrspace(3) %p
  %low = trunc i64 %all to i16
  store i16 %low, ptr addrspace(3) %out
  ret void
}

; gfx12 has a scalar load of a byte only into a whole register.
; LLVM 22 gfx1200: constant:smem:1@0 global:global:4@0
define void @byte_as_word(ptr addrspace(4) inreg %p, ptr addrspace(1) %out) {
  %byte = load i8, ptr addrspace(4) %p
  %word = zext i8 %byte to i32
  store i32 %word, ptr addrspace(1) %out
  ret void
}

; LLVM 22 gfx1200: constant:global-saddr:1@0 global:global:1@0
define void @byte_as_byte(ptr addrspace(4) inreg %p, ptr addrspace(1) %out) {
  %byte = load i8, ptr addrspace(4) %p
  store i8 %byte, ptr addrspace(1) %out
  ret void
}

; A load that is extended to more than a register holds is read a lane at a time.
; LLVM 22 gfx942: global:global:16@0 global:global:16@112 global:global:16@128 global:global:16@144 global:global:16@16 global:global:16@160 global:global:16@176 global:global:16@192 global:global:16@208 global:global:16@224 global:global:16@240 global:global:16@32 global:global:16@48 global:global:16@64 global:global:16@80 global:global:16@96 global:global:2@0 global:global:2@10 global:global:2@12 global:global:2@14 global:global:2@16 global:global:2@18 global:global:2@2 global:global:2@20 global:global:2@22 global:global:2@24 global:global:2@26 global:global:2@28 global:global:2@30 global:global:2@32 global:global:2@34 global:global:2@36 global:global:2@38 global:global:2@4 global:global:2@40 global:global:2@42 global:global:2@44 global:global:2@46 global:global:2@48 global:global:2@50 global:global:2@52 global:global:2@54 global:global:2@56 global:global:2@58 global:global:2@6 global:global:2@60 global:global:2@62 global:global:2@8
define void @extended_lanes(ptr addrspace(1) %p) {
  %all = load <32 x half>, ptr addrspace(1) %p
  %wide = fpext <32 x half> %all to <32 x double>
  store <32 x double> %wide, ptr addrspace(1) %p
  ret void
}

; A remainder by minus one is zero, so its dividend is not loaded.
; LLVM 22 gfx942: global:global:4@0
define void @unused_dividend(ptr addrspace(1) %p) {
  %dividend = load i32, ptr addrspace(1) %p
  %rest = srem i32 %dividend, -1
  store i32 %rest, ptr addrspace(1) %p
  ret void
}

; The offset of a piece would pass the greatest 64-bit number.
; LLVM 22 gfx942: global:global:16@16 global:global:16@4088
define void @at_the_end(i64 %base, <8 x i32> %v) {
  %sum = add i64 %base, 9223372036854775800
  %p = inttoptr i64 %sum to ptr addrspace(1)
  store <8 x i32> %v, ptr addrspace(1) %p
  ret void
}
