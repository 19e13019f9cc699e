#!/bin/bash
# Drives the viewer in headless Chromium. CHROMIUM names the browser, if it is not `chromium`.
set -euo pipefail

browser=${CHROMIUM:-chromium}
command -v "$browser" > /dev/null || { echo "viewer: install chromium, or set CHROMIUM" >&2; exit 1; }
work=$PWD/target/viewer
rm -rf "$work"
mkdir -p "$work"

cat tests/cli/fixtures/sample.ll - > "$work/input.ll" <<'IR'
define [1100 x i32] @long() {
  ret [1100 x i32] zeroinitializer
}

define <33 x i32> @"</script><img src=x>"(<33 x i32> %v) {
"<img src=y>":
  ret <33 x i32> %v ; <img src=z>
}
IR
"${BITDAG:-target/release/bitdag}" compare "$work/input.ll" --format html > "$work/page.html"
{ echo '<script>'; cat tools/drive_viewer.js; echo '</script>'; } >> "$work/page.html"

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --user-data-dir="$work/profile" "--window-size=1400,900")
# Chromium refuses to start as root with its sandbox on.
if [ "$(id -u)" = 0 ]; then flags+=(--no-sandbox); fi
timeout 120 "$browser" "${flags[@]}" --dump-dom "$work/page.html" > "$work/result.html" 2> "$work/browser.log"

verdict=$(sed -n 's|.*<title>\(.*\)</title>.*|\1|p' "$work/result.html")
echo "viewer: $verdict"
[[ $verdict == passed* ]]
