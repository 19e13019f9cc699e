#!/usr/bin/env bash
# Records the machine code that llc-22 selects for tests/data/machine/right.ll, so that the tests of `validate` need no LLVM.
set -euo pipefail
cd "$(dirname "$0")/../tests/data/machine"

# record NAME FLAG...
record() {
    llc-22 "${@:2}" -stop-after=finalize-isel -simplify-mir right.ll -o - | sed -e '/^  - { id: [0-9]*, class: /d' -e '/^registers:/d' > "$1.mir"
}
record fiji -mcpu=fiji
record gfx1100 -mcpu=gfx1100
record gfx942-global-isel -mcpu=gfx942 -global-isel
