#!/usr/bin/env bash
# The long tests of known bits: every input of 5 and 6 bits, and 40,000 graphs against concrete runs.
set -euo pipefail

# Unoptimised, they run for an hour.
cargo test --config profile.dev.opt-level=1 --target-dir target/optimised --no-default-features \
    --test known_bits -- --ignored --nocapture
