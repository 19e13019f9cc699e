#!/usr/bin/env bash
# Saves what a release prints, for `cargo test` to open in every later one: record_release.sh BINARY COMMIT
# What the release has no command or flag for is left out.
set -euo pipefail

bitdag=$(realpath "$1")
cd "$(dirname "$0")/../tests/data/releases"
mkdir "$2"
folder=$2

# save FILE COMMAND FLAGS...
save() {
    "$bitdag" "$2" input.ll "${@:3}" > "$folder/$1" 2> /dev/null || [[ -s $folder/$1 ]] || rm "$folder/$1"
}

json=(-mcpu=fiji --format json)
save fold.json fold "${json[@]}"
save fold-spaces.json fold --format json --space all --run-lines --with all
save compare.json compare "${json[@]}" --after -mcpu=gfx1100
save explain.json explain "${json[@]}" --sret opaque
save verify.json verify "${json[@]}" --no-sign-check
save survey.json survey "${json[@]}"
save prove.json prove "${json[@]}"
for stage in built selected; do
    save dump-$stage.json dump "${json[@]}" --stage $stage
    save dump-$stage.txt dump -mcpu=fiji --stage $stage
done
save dump-spaces.json dump --format json -mcpu=gfx900 --space all
save dump-spaces.txt dump -mcpu=gfx900 --space all
for dump in "$folder"/dump-*; do
    "$bitdag" facts "$dump" > "$dump.facts" 2> /dev/null
done
