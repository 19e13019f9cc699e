#!/usr/bin/env bash
# The long tests of known bits: every input of 5 and 6 bits, and 40,000 graphs against concrete runs.
set -euo pipefail

cargo test --test known_bits -- --ignored --nocapture
