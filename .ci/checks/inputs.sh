#!/usr/bin/env bash
# Files as engineers have them: LLVM 24's IR, lit tests under their RUN lines, assembly, and programs.
set -euo pipefail

bitdag=target/release/bitdag
tests=${LLVM_TESTS:-../shared/inputs/llvm-tests}
if [[ ! -d $tests ]]; then
    echo "inputs: the corpus stands in for LLVM's own tests, since LLVM_TESTS names no folder of them"
    tests=corpus/functions
fi

# The guide's walks, and the IR passes with a real llc.
cargo test --test cli -- --ignored

tools/read_llvm_24.py "$tests" corpus/functions --mcpu gfx900 --at-least 99
# LLVM 24 has assertions, and takes minutes over each of the other hashcat kernels.
programs=target/agreement/gfx942
tools/real_programs.py $programs --mcpu gfx942
tools/read_llvm_24.py $programs/darktable-*.ll $programs/hashcat-{00000_a0,03200}.ll --mcpu gfx942

tools/readers_agree.py "$tests" --mcpu tahiti,hawaii,fiji,gfx900,gfx942,gfx1030,gfx1100,gfx1200
[[ ! -d $tests-spaces ]] || tools/readers_agree.py "$tests-spaces" --all-spaces --mcpu tahiti,gfx900,gfx1200

if [[ $tests != corpus/functions ]]; then
    # Status 3 says that some RUN lines are skipped, such as those for GlobalISel.
    { $bitdag crosscheck "$tests" --llc llc-22 || [[ $? = 3 ]]; } | tail -1
fi
