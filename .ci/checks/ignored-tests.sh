#!/usr/bin/env bash
# The tests that `cargo test` leaves out, because they need LLVM, z3 or git, or are slow without optimisation.
set -euo pipefail

cargo test --lib --test cli --test pipeline -- --ignored
# The other ignored tests of known bits are in .ci/long.
cargo test --test known_bits -- --ignored dumps::
