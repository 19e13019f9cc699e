#!/usr/bin/env bash
# `validate` on what llc-22 selects now. tests/cli/validate.rs has one function for each miscompile that it finds.
set -euo pipefail

bitdag=${BITDAG:-target/release/bitdag}

tools/truth_tables.py 600 1
tools/truth_tables.py 300 2 -global-isel
tools/hunt_code.py scalars vectors memory --count 400 --seed 3 --mutants 150 --alarms vectors_3_20,vectors_3_160

programs=target/agreement/gfx942
tools/real_programs.py $programs --mcpu gfx942 --hashcat 03200 --darktable soften
"$bitdag" validate $programs/hashcat-03200.ll --function m03200_init | tail -n 2
