#!/usr/bin/env bash
# Builds tools/NAME.cpp against LLVM 22 as target/NAME, unless that is up to date.
set -euo pipefail

if [[ ! target/$1 -nt tools/$1.cpp ]]; then
    mkdir -p target
    read -ra flags <<< "$(llvm-config-22 --cxxflags --ldflags --libs | xargs)"
    g++ -O2 -w "tools/$1.cpp" "${flags[@]}" -o "target/$1"
fi
