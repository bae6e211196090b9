#!/bin/sh
# Compiles our own C in runtimes/python with warnings as errors, against the headers of the crates that its recipes pin.
set -eu
cd "$(dirname "$0")/../runtimes/python"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cargo init --quiet --vcs none --name headers "$work"
sed -n '/^crate = /{N;s/crate = "\(.*\)"\nversion = "\([^+"]*\).*/\1@=\2/p;}' recipes/compression.toml recipes/sqlite3.toml |
    xargs cargo add --quiet --manifest-path "$work/Cargo.toml" --no-default-features
cargo vendor --quiet --respect-source-config --manifest-path "$work/Cargo.toml" "$work/crates" >/dev/null

for file in c/*.c recipes/*/*.c; do
    # A callback has the parameters that its caller gives.
    zig cc --target=wasm32-wasi -mexception-handling -std=c17 -Wall -Wextra -Wshadow -Wno-unused-parameter -Werror -Ic \
        -isystem "$work"/crates/bzip2-sys/bzip2-* -isystem "$work/crates/liblzma-sys/xz/src/liblzma/api" \
        -isystem "$work/crates/libsqlite3-sys/sqlite3" -D_GNU_SOURCE -c "$file" -o "$work/object.o"
done
