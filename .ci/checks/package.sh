#!/usr/bin/env bash
# The packaged crate installs, and its command runs outside the checkout.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cargo package --locked --no-verify --allow-dirty
tar -xzf target/package/bitdag-*.crate -C "$work"
cargo install --locked --debug --path "$work"/bitdag-* --root "$work" --target-dir target/package-build
cd "$work"
echo 'define <33 x i32> @f() { ret <33 x i32> zeroinitializer }' | bin/bitdag fold - | grep -F '32 of 33 folded'
