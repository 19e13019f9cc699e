#!/bin/bash
# Runs every function on sampled inputs, in both precisions and on each kind of target. SEED picks the inputs.
set -euo pipefail

seed=${SEED:-1}
bitdag=${BITDAG:-target/release/bitdag}
work=target/verify
mkdir -p "$work"
python3 tools/generate.py addresses 1000 "$seed" > "$work/addresses.ll"
for family in splits transfers sequences fields calls lanes; do
    python3 tools/generate_memory.py $family 50 "$seed" > "$work/$family.ll"
done

# finds_no_fault FLAGS-AND-PATHS...: status 3 says that something was skipped, or that sampling did not reach an access.
finds_no_fault() {
    "$bitdag" verify "$@" --no-passes --seed "$seed" > "$work/out.txt" || [ $? = 3 ]
}

inputs=(corpus "$work"/*.ll)
if [ -d ../shared ]; then
    inputs+=(../shared/cases ../shared/inputs/llvm-tests)
else
    echo "verify: there is no ../shared, so its cases and LLVM's tests are skipped"
fi

for target in -mcpu=tahiti -mcpu=fiji '-mcpu=fiji -O0 --sret target-hook' -mcpu=gfx900 \
    '-mcpu=gfx1030 -mattr=+enable-flat-scratch' -mcpu=gfx942 -mcpu=gfx1100 -mcpu=gfx1200; do
    read -ra flags <<< "$target"
    for precision in llvm best; do
        if ! finds_no_fault "${inputs[@]}" --sret live-out --space private "${flags[@]}" --precision "$precision"; then
            grep -v -e 'never reached' -e 'not checked' "$work/out.txt"
            echo "verify: $target --precision $precision --seed $seed failed" >&2
            exit 1
        fi
        echo "verify: $target $precision: $(tail -n 2 "$work/out.txt" | sed -n 1p)"
    done
done

mkdir -p "$work/spaces"
for family in local region global flat constant buffer; do
    python3 tools/generate_spaces.py $family 200 "$seed" > "$work/spaces/$family.ll"
done
for cpu in tahiti fiji gfx900 gfx1100 gfx1200; do
    for llvm in 22 24; do
        if ! finds_no_fault "$work/spaces" corpus -mcpu=$cpu --llvm $llvm; then
            grep -v -e 'never reached' -e 'not checked' "$work/out.txt"
            exit 1
        fi
        echo "verify: $cpu, LLVM $llvm, every space: $(tail -n 2 "$work/out.txt" | sed -n 1p)"
    done
done

# The same runs must be able to fail.
status=0
"$bitdag" verify "$work/addresses.ll" -mcpu=fiji --no-passes --no-sign-check --seed "$seed" > "$work/out.txt" || status=$?
echo "verify: without the sign check, $(tail -n 1 "$work/out.txt")"
[ "$status" = 1 ]
