#!/bin/sh
# Makes sure that a program the tests need is on PATH, or says how to get it.
# Usage: install-tool.sh cargo-deny|go|go-previous|minisign|node|openssl|python TOOLS_FOLDER
set -eu

has() { command -v "$1" >/dev/null 2>&1; }

case $1 in
cargo-deny)
    version=0.19.0
    has cargo-deny && exit
    for conda in micromamba mamba conda; do
        has $conda && exec $conda create --yes --quiet --prefix "$2/cargo-deny" --channel conda-forge "cargo-deny=$version"
    done
    exec cargo install --debug --locked --root "$2/cargo-deny" "cargo-deny@$version"
    ;;
go)
    # wasip1 arrived in 1.21; the SDK and the overlay in `build` are tested with 1.26.
    minor=$(go env GOVERSION 2>/dev/null | sed -n 's/^go1\.\([0-9]*\).*/\1/p')
    [ "${minor:-0}" -ge 26 ] && exit
    for conda in micromamba mamba conda; do
        has $conda && exec $conda create --yes --quiet --prefix "$2/go" --channel conda-forge 'go-nocgo=1.26'
    done
    echo 'Go 1.26 or later is needed: install it from https://go.dev/dl/, or install micromamba and run this again.' >&2
    ;;
go-previous)
    # The overlay in `build` is also tested with the release before that.
    go1.25 version >/dev/null 2>&1 && exit
    for conda in micromamba mamba conda; do
        has $conda || continue
        $conda create --yes --quiet --prefix "$2/go-previous" --channel conda-forge 'go-nocgo=1.25'
        ln -sf "$2/go-previous/bin/go" "$2/venv/bin/go1.25"
        exit
    done
    echo 'Go 1.25 is needed on PATH as go1.25: get it from https://go.dev/dl/, or install micromamba and run this again.' >&2
    ;;
python)
    # The native reference for the Python of the sandbox.
    python3.14 -c '' 2>/dev/null && exit
    for conda in micromamba mamba conda; do
        has $conda || continue
        $conda create --yes --quiet --prefix "$2/python" --channel conda-forge 'python=3.14'
        ln -sf "$2/python/bin/python3.14" "$2/venv/bin/python3.14"
        exit
    done
    echo 'python3.14 is needed: install it from https://www.python.org/, or install micromamba and run this again.' >&2
    ;;
node)
    # The native reference for the JavaScript of the sandbox.
    for conda in micromamba mamba conda; do
        has $conda && exec $conda create --yes --quiet --prefix "$2/node22" --channel conda-forge 'nodejs=22.22'
    done
    node --version 2>/dev/null | grep -q '^v22\.' && mkdir -p "$2/node22/bin" && exec ln -sf "$(command -v node)" "$2/node22/bin"
    echo 'Node.js 22 is needed: install it from https://nodejs.org/, or install micromamba and run this again.' >&2
    ;;
minisign | openssl)
    has "$1" && exit
    if has apt-get && [ "$(id -u)" = 0 ]; then
        apt-get update -qq && exec apt-get install -y -qq "$1"
    fi
    echo "$1 is needed: 'sudo apt-get install $1' or 'brew install $1'." >&2
    ;;
esac
exit 1
