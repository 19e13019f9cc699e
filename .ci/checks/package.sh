#!/usr/bin/env bash
# The crate installs in release from its package and from a git URL, and its command runs outside the checkout.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cargo package --locked --no-verify --allow-dirty
tar -xzf target/package/bitdag-*.crate -C "$work"

# installs NAME SOURCE...: a release build links on one core, so the two run side by side.
installs() {
    mkdir -p "$work/$1"
    # The dependencies are the same, so those that are built already are kept.
    [[ ! -d target/release ]] || cp -a target/release "$work/$1/release"
    # Cargo would take the checkout's own binary for that of the git URL.
    cargo clean --quiet --release --package bitdag --target-dir "$work/$1"
    cargo install --quiet --locked "${@:2}" --root "$work/$1" --target-dir "$work/$1"
    cd "$work/$1"
    echo 'define <33 x i32> @f() { ret <33 x i32> zeroinitializer }' > test.ll
    bin/bitdag compare test.ll -mcpu=fiji | grep -E '^total +33 +0 +32 +32 +0$'
}
installs package --path "$work"/bitdag-* &
(installs git --git "file://$PWD")
wait $!
