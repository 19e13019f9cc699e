#!/usr/bin/env bash
# `bitdag fold` against llc-22: the table of docs/accuracy.md. SEED picks the generated inputs.
set -euo pipefail

seed=${SEED:-1}
work=target/agreement
mkdir -p $work

# agree PERCENT FLAGS-AND-PATHS...: each PERCENT is the figure in the table, rounded down.
agree() {
    echo "agreement: ${*:2}" | cut -c1-160
    tools/agree.py --show 3 --origin return,ir,frame --at-least "$@"
}

generate() {
    "tools/$1" "$2" "$3" "$seed" > "$work/$2-$3.ll"
    echo "$work/$2-$3.ll"
}

agree 100 corpus/*.ll corpus/functions --mcpu tahiti,fiji,gfx900,gfx1100

returns=$(generate generate.py returns 300)
agree 100 "$returns" --mcpu tahiti,fiji,gfx900
agree 100 "$returns" --mcpu fiji -O 0
if [[ -n ${LLVM24_DIR:-} ]]; then
    agree 100 "$returns" --mcpu fiji --origin return --llvm 24 --sret live-out
fi

addresses=$(generate generate.py addresses 1000)
agree 100 "$addresses" --mcpu tahiti,fiji,gfx900,gfx942,gfx1030,gfx1100,gfx1200
agree 100 "$addresses" --mcpu fiji,gfx1100 -O 0
agree 100 "$addresses" --mcpu gfx900,gfx1010,gfx1030 --mattr=+enable-flat-scratch

every_cpu=$(llc-22 -mtriple=amdgcn -mcpu=help 2>&1 < /dev/null | awk '/- Select the/ && !seen[$1]++ { print $1 }' | paste -sd,)
agree 100 "$(generate generate.py returns 100)" --mcpu "$every_cpu"
agree 100 "$(generate generate.py addresses 100)" --mcpu "$every_cpu"

for family in splits:99.8 transfers:100 sequences:99.5 indices:99.5 lanes:93.6 fields:89.4 calls:78.6; do
    agree "${family#*:}" "$(generate generate_memory.py "${family%:*}" 400)" --mcpu fiji,gfx1100
done

# LLVM refuses flat instructions on gfx6 and GDS on newer CPUs, and those runs are left out.
for family in local global constant buffer; do
    tools/generate_spaces.py $family 50 "$seed"
done > $work/spaces.ll
agree 99.6 $work/spaces.ll --mcpu "$every_cpu" --space all --passes
for family in local region global flat constant buffer; do
    agree 99 "$(generate generate_spaces.py $family 300)" --space all --passes \
        --mcpu tahiti,hawaii,fiji,gfx900,gfx942,gfx1010,gfx1100,gfx1200,gfx1250
done
for family in bases:95.6 parts:95.5; do
    agree "${family#*:}" "$(generate generate_spaces.py "${family%:*}" 300)" --space all --passes --mcpu gfx942,gfx1200
done

tools/library_slice.sh /usr/lib/clc/amdgcn-amd-amdhsa.bc > $work/libclc.ll
agree 100 $work/libclc.ll --mcpu fiji,gfx1100

for cpu in fiji:97 gfx942:100 gfx1100:100; do
    tools/real_programs.py "$work/${cpu%:*}" --mcpu "${cpu%:*}"
    agree "${cpu#*:}" "$work/${cpu%:*}" --mcpu "${cpu%:*}" --passes --accesses-at-least 99.9
done
agree 100 $work/gfx942 --mcpu gfx942 --defaults

tests=${LLVM_TESTS:-../shared/inputs/llvm-tests}
if [[ -d $tests ]]; then
    agree 100 "$tests" --run-lines --passes
    agree 98.6 "$tests" --mcpu fiji,gfx900,gfx1100 --noted-at-least 80
    agree 100 "$tests" --mcpu tahiti,fiji,gfx900 --origin return
    [[ ! -d $tests-spaces ]] || agree 99.7 "$tests-spaces" --run-lines --defaults
else
    echo "agreement: LLVM's own tests are skipped, since LLVM_TESTS names no folder of them"
fi
