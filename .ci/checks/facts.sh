#!/usr/bin/env bash
# `bitdag facts` must equal LLVM 22 on 99.9% of the lines of each family of random graphs (99.8% for
# vectors, whose known differences are in docs/known-bits.md). The best precision must know more on
# 4% of them and less on none. SEEDS chooses other graphs.
set -euo pipefail

tools/build_oracle.sh dag_facts
target/dag_facts < tests/data/facts/sample.dag | diff tests/data/facts/sample.expected -
for seed in ${SEEDS:-1 2 3}; do
    for family in chains scalars amdgpu vectors; do
        tools/random_graphs.py $family 3000 "$seed" > target/$family.dag
        [[ $family == vectors ]] && least=99.8 || least=99.9
        tools/facts_agree.py target/$family.dag --equal $least --bitdag "${BITDAG:-target/release/bitdag}"
    done
done

# One triple for each kind of booleans that a target has. The best precision has no rules of its own for these nodes.
tools/random_graphs.py generic 1000 "$seed" > target/generic.dag
for triple in amdgcn-- x86_64-- aarch64-- armv7-- riscv32-- nvptx64-- wasm32--; do
    tools/facts_agree.py target/generic.dag --mtriple $triple --sharper 0 --bitdag "${BITDAG:-target/release/bitdag}"
done
