#!/usr/bin/env bash
# The viewer in Chromium and Firefox, and its pages for LLVM's own tests against the other commands.
set -euo pipefail

tests=${LLVM_TESTS:-../shared/inputs/llvm-tests}
if [[ -d $tests ]]; then
    inputs=("$tests")
    [[ ! -d $tests-spaces ]] || inputs+=("$tests-spaces")
    BITDAG=$PWD/target/release/bitdag VIEWER_INPUTS=$(IFS=:; echo "${inputs[*]}") cargo test --test cli page_agrees -- --include-ignored
else
    echo "viewer: the corpus stands in for LLVM's own tests, since LLVM_TESTS names no folder of them"
    inputs=(corpus)
fi
target/venv/bin/python tools/drive_viewer.py --time "${inputs[@]}"
