#!/usr/bin/env bash
# regprops must print LLVM 22's own table, all 157 lines, for each target. The tables recorded under
# tests/data/regprops, which `cargo test` relies on, must be LLVM's too.
set -euo pipefail

bitdag=${BITDAG:-target/release/bitdag}
oracle=target/type_actions
if [[ ! $oracle -nt tools/type_actions.cpp ]]; then
    read -ra flags <<< "$(llvm-config-22 --cxxflags --ldflags --libs | xargs)"
    g++ -O1 -w tools/type_actions.cpp "${flags[@]}" -o $oracle
fi

failed=0
while read -ra target; do
    $oracle "${target[@]}" > target/regprops.expected
    if $oracle --describe "${target[@]}" | "$bitdag" regprops - | diff target/regprops.expected -; then
        echo "equal on $(wc -l < target/regprops.expected) types: ${target[*]}"
    else
        echo "DIFFERENT: ${target[*]}"
        failed=1
    fi
    recorded=tests/data/regprops/${target[0]}-${target[1]}
    if [[ -e $recorded.json ]]; then
        diff "$recorded.expected" target/regprops.expected || failed=1
        $oracle --extended "${target[@]}" | diff "$recorded.extended" - || failed=1
    fi
done <<'TARGETS'
aarch64 generic
aarch64 neoverse-v1
amdgcn tahiti
amdgcn fiji
amdgcn gfx900
amdgcn gfx1100
armv7 cortex-a9
avr atmega328
bpfel generic
hexagon hexagonv68 +hvxv68,+hvx-length128b
i686 pentium
lanai generic
loongarch64 la464
mips mips32r2
mips64 mips64r5 +msa,+fp64
msp430 generic
nvptx64 sm_90
powerpc64le pwr9
r600 cypress
riscv32 generic-rv32
riscv64 sifive-x280
s390x z15
sparcv9 v9
thumbv8.1m.main cortex-m55
ve generic
wasm32 generic +simd128
x86_64 x86-64
x86_64 haswell
x86_64 sapphirerapids
xcore generic
TARGETS
exit $failed
