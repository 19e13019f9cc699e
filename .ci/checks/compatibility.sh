#!/usr/bin/env bash
# What each release offered still works: its public items, its tests, its flags and its saved JSON.
set -euo pipefail

releases=(a936a13)
today=$PWD
bitdag=$today/target/release/bitdag
export CARGO_TARGET_DIR=$today/target/released/build LC_ALL=C
# Each build is used once, so optimising it would take longer than it saves.
export CARGO_PROFILE_DEV_OPT_LEVEL=0

# keeps WHAT OLD NEW: every line of OLD is a line of NEW.
keeps() {
    sort -u "$2" > old.txt
    if sort -u "$3" | comm -23 old.txt - | grep . || [[ ! -s old.txt ]]; then
        echo "compatibility: these $1 of $release are gone" >&2
        exit 1
    fi
    echo "compatibility: all $(wc -l < old.txt) $1 of $release remain"
}

# Each item's page, and its methods, fields, variants and traits.
public_items() {
    rm -rf "$CARGO_TARGET_DIR/doc"
    cargo doc --quiet --no-deps --lib
    (cd "$CARGO_TARGET_DIR/doc/bitdag" &&
        grep -roP 'id="(main-content|(\w*method|variant|structfield|associated\w+)\.[\w.]+|impl-\w+)(?=["%]|-for)' .)
}

# Each command's flags, with their defaults and their values.
flags() {
    for command in $("$1" --help | awk '/^  [a-z-]+  / && $1 != "help" { print $1 }'); do
        "$1" "$command" -h | perl -ne '
            next unless /^ +(?:-\w, )?(-[\w-]+)/;
            my $flag = $1;
            print "'"$command"' $flag $_\n" for "", /\[default: .*?\]/g, split /, /, (/\[possible values: (.*?)\]/)[0]'
    done
}

# Each schema's members, types and enum values.
schema_lines() {
    for schema in "$1"/*.json; do
        python3 -m json.tool "$schema" | sed "/\"description\"/d; s/,$//; s/^/${schema##*/}/"
    done
}

for release in "${releases[@]}"; do
    rm -rf "$today/target/released/$release"
    mkdir -p "$today/target/released/$release"
    cd "$today/target/released/$release"
    git -C "$today" archive "$release" | tar -xm
    cargo build --quiet --locked
    cp "$CARGO_TARGET_DIR/debug/bitdag" released
    public_items > items.txt

    # The help of facts leaves out the flags that it only accepts.
    unused='^facts (--mtriple|-O|--sret|--sret-fact|--no-sign-check) '
    keeps flags <(flags ./released | grep -Ev "$unused") <(flags "$bitdag")
    "$bitdag" facts tests/cli/fixtures/dump-1.json --mtriple amdgcn -O0 --sret opaque --sret-fact none --no-sign-check > /dev/null

    ./released fold corpus --format json > fold.json
    keeps "lines of a stored report" <(./released diff fold.json fold.json --format json | python3 -m json.tool) \
        <("$bitdag" diff fold.json fold.json --format json | python3 -m json.tool)
    for stage in built legal selected; do
        ./released dump corpus/functions/access-rules.ll --stage $stage --format json > dump.json
        ./released dump corpus/functions/access-rules.ll --stage $stage > dump.txt
        keeps "lines of stored dumps ($stage)" <(./released facts dump.json && ./released facts dump.txt) \
            <("$bitdag" facts dump.json && "$bitdag" facts dump.txt)
    done

    keeps "lines of the schemas" <(schema_lines docs/schema) <(schema_lines "$today/docs/schema")

    # From here on, the release's tests and benchmark sit on today's code. Its tests forbid
    # members that a schema lacks, so they get today's schemas.
    rm -r src
    cp -r "$today"/{src,Cargo.toml,Cargo.lock} .
    cp -r "$today/docs/schema" docs
    # Two tests match whole output, which has gained the member `cpu` and explain's closing line.
    sed -i 's/"name": "explicit",/& "cpu": "fiji",/' tests/cli/fold.rs
    perl -0pi -e 's/  1 store at line 3: nothing to fold.*?```/nothing to fold (no-offset): 1 access at line 3\n```/s' docs/guide.md
    # A third lists the commands, of which there are more.
    sed -i 's/chain(\["crosscheck", /&"prove", "survey", /' tests/cli/schemas.rs
    public_items > items-today.txt
    keeps "public items" items.txt items-today.txt
    cargo check --quiet --benches
    cargo test --quiet --no-fail-fast --test '*'
done
