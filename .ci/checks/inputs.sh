#!/usr/bin/env bash
# Files as engineers have them: LLVM 24's IR, lit tests under their RUN lines, and assembly.
set -euo pipefail

bitdag=target/release/bitdag
tests=${LLVM_TESTS:-../shared/inputs/llvm-tests}
if [[ ! -d $tests ]]; then
    echo "inputs: the corpus stands in for LLVM's own tests, since LLVM_TESTS names no folder of them"
    tests=corpus/functions
fi

tools/read_llvm_24.py "$tests" corpus/functions --mcpu gfx900 --at-least 99

tools/readers_agree.py "$tests" --mcpu tahiti,hawaii,fiji,gfx900,gfx942,gfx1030,gfx1100,gfx1200
[[ ! -d $tests-spaces ]] || tools/readers_agree.py "$tests-spaces" --all-spaces --mcpu tahiti,gfx900,gfx1200

if [[ $tests != corpus/functions ]]; then
    # Status 3 says that some RUN lines are skipped, such as those for GlobalISel.
    # Without --run-lines, a test of `opt` is compiled for the generic processor, on which llc may abort.
    crosscheck=("$bitdag" crosscheck "$tests" --run-lines --llc llc-22)
    { "${crosscheck[@]}" --space private || [[ $? = 3 ]]; } | tail -1

    # With every space, the functions that docs/accuracy.md lists differ, and each must have a note.
    report=$("${crosscheck[@]}") || [[ $? = [13] ]]
    tail -1 <<< "$report"
    differing=$(grep -c '(RUN line' <<< "$report" || true)
    noted=$(grep -A1 '(RUN line' <<< "$report" | grep -c '^  note: ' || true)
    ((differing <= 11 && noted == differing))
fi
