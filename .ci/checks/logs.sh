#!/usr/bin/env bash
# `verify`, `prove` and `explain` on logs that LLVM 24 writes now.
set -euo pipefail

bitdag=${BITDAG:-target/release/bitdag}
work=target/hunt
mkdir -p $work

# Other seeds raise the true alarms that tests/data/logs has.
tools/hunt.py scalars --count 400 --at-least 99 --mutants 500
tools/hunt.py vectors --count 50 --seed 2 --at-least 95
tools/hunt.py memory --count 25 --seed 2 --at-least 90
tools/llvm_accesses.py tests/data/logs/alarms.ll --mcpu fiji --llvm 24 --log > $work/alarms.log
{ "$bitdag" prove $work/alarms.log || true; } | grep '^4 blocks: 0 proved, 4 with a fault'

tests=${LLVM_TESTS:-../shared/inputs/llvm-tests}
if [[ -d $tests ]]; then
    # LLVM takes minutes to log the longer ones.
    mapfile -t short < <(find "$tests"* -name '*.ll' -size -8k | sort)
    tools/hunt.py "${short[@]}" --at-least 80
fi

for family in local global flat constant; do
    tools/generate_spaces.py $family 25 1
done > $work/spaces.ll
tools/explain_agree.py $work/spaces.ll --mcpu gfx900,gfx1100 --at-least 100
