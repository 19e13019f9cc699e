#!/usr/bin/env bash
# The rows of X86, AArch64 and RISC-V: against logs that LLVM 22 writes now, and against the code that it compiles.
set -euo pipefail

for target in x86 aarch64 riscv; do
    tools/hunt_targets.py $target scalars --count 200 --at-least 97
    tools/run_targets.py $target --count 100
done

# Each function that was reduced from an alarm on LLVM 22 still raises it.
for triple in x86_64 riscv32; do
    ir=tests/data/logs/cpus/$triple-22.ll
    count=$(grep -c '^define' $ir)
    tools/target_log.py $ir --mtriple $triple | { "${BITDAG:-target/release/bitdag}" verify - || true; } |
        grep "^$count blocks: 0 checked, $count with a fault"
done
