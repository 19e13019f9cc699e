#!/usr/bin/env bash
# Rewrites the logs of tests/data/logs with LLVM 24, keeping what it prints from building each graph to selecting it.
set -euo pipefail

for name in guarded fine; do
    tools/llvm_accesses.py tests/data/logs/$name.ll --mcpu gfx900 --llvm 24 --log |
        sed -n '/^Initial selection DAG/,/^===== Instruction selection begins/p' |
        sed -E '/^(Legalizing|Analyzing|Legal|Legally|Ignoring) /d; /^Combining: t[0-9]+: \w+ = (Register|Constant)/d' |
        cat -s > tests/data/logs/$name.log
done
