#!/usr/bin/env bash
# The rows of docs/accuracy.md that take minutes each. `.ci/checks` guards the same rules on fewer inputs.
set -euo pipefail

programs=target/agreement
agree() {
    echo "accuracy: $*"
    tools/agree.py --show 3 --origin return,ir,frame "$@"
}

for cpu in gfx942 gfx1200; do
    tools/real_programs.py $programs/$cpu --mcpu $cpu
done
agree $programs/gfx1200 --mcpu gfx1200 --defaults --at-least 100

# LLVM 24 has assertions, and takes minutes over each of the other hashcat kernels.
tools/read_llvm_24.py $programs/gfx942/darktable-*.ll $programs/gfx942/hashcat-{00000_a0,03200}.ll --mcpu gfx942

tests=${LLVM_TESTS:-../shared/inputs/llvm-tests}
if [[ -d $tests && -d $tests-spaces ]]; then
    for cpu in tahiti:99.3 gfx942:99.4 gfx1200:99.1; do
        agree "$tests" "$tests-spaces" --mcpu "${cpu%:*}" --llvm 24 --passes --space all --at-least "${cpu#*:}"
    done
else
    echo "accuracy: LLVM's own tests are skipped, since LLVM_TESTS names no folder of them"
fi
