#!/usr/bin/env bash
# The rows of X86, AArch64 and RISC-V: against logs that LLVM 22 writes now, and against the code that it compiles.
set -euo pipefail

for target in x86 aarch64 riscv; do
    tools/hunt_targets.py $target scalars --count 200 --at-least 97
    tools/run_targets.py $target --count 100
done
