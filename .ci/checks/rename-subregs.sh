#!/usr/bin/env bash
# rename-subregs must agree with llc-22 on random functions, and the outputs recorded under
# tests/data/rename-subregs, which `cargo test` relies on, must be llc's.
set -euo pipefail

for expected in tests/data/rename-subregs/*.22.expected; do
    llc-22 -mtriple=amdgcn -mcpu=gfx900 -run-pass=rename-independent-subregs "${expected%.22.expected}.mir" -o - |
        grep -E '^ +.*%[0-9]' | diff "$expected" -
done
python3 -B tools/rename_agree.py --bitdag "${BITDAG:-target/release/bitdag}" --count 1000
