#!/usr/bin/env bash
# The crate installs from its package and from a git URL, and its command runs outside the checkout.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cargo package --locked --no-verify --allow-dirty
tar -xzf target/package/bitdag-*.crate -C "$work"
# The dependencies are the same, so those that are built already are kept.
mkdir "$work/build"
[[ ! -d target/debug ]] || cp -a target/debug "$work/build"

# installs NAME SOURCE...: what is tried here is that the source is whole, so it is not optimised.
installs() {
    # Cargo would take an earlier binary for this one.
    cargo clean --quiet --package bitdag --target-dir "$work/build"
    cargo install --quiet --locked --debug "${@:2}" --root "$work/$1" --target-dir "$work/build"
    echo 'define <33 x i32> @f() { ret <33 x i32> zeroinitializer }' > "$work/test.ll"
    (cd "$work" && "$1/bin/bitdag" compare test.ll) | grep -E '^total +33 +0 +32 +32 +0$'
}
installs package --path "$work"/bitdag-*
installs git --git "file://$PWD"
