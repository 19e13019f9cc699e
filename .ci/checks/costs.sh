#!/usr/bin/env bash
# The address instructions of real programs against llc-22's own MIR: the table of docs/costs.md.
set -euo pipefail

for cpu in gfx942 gfx1200; do
    programs=target/costs/$cpu
    tools/real_programs.py $programs --mcpu $cpu --hashcat ''
    tools/triton_kernels.py $programs $cpu
    for family in darktable triton; do
        tools/address_adds.py $programs/$family-*.ll --mcpu $cpu --within 10 --remedies-at-least 60
    done
done
