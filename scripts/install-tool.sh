#!/bin/sh
# Makes sure that a program the tests need is on PATH, or says how to get it.
# Usage: install-tool.sh cargo-deny|curl|go|go-previous|minisign|node|openssl|python TOOLS_FOLDER
set -eu

has() { command -v "$1" >/dev/null 2>&1; }

tools=$2

# from_conda FOLDER PACKAGE [PROGRAM NAME]: installs the package, links its program as NAME, and ends the script.
# It returns only where there is no conda.
from_conda() {
    for conda in micromamba mamba conda; do
        has $conda || continue
        $conda create --yes --quiet --prefix "$tools/$1" --channel conda-forge "$2"
        [ $# = 2 ] || ln -sf "$tools/$1/bin/$3" "$tools/venv/bin/$4"
        exit
    done
}

case $1 in
cargo-deny)
    version=0.19.0
    has cargo-deny && exit
    from_conda cargo-deny "cargo-deny=$version"
    exec cargo install --debug --locked --root "$tools/cargo-deny" "cargo-deny@$version"
    ;;
go)
    # wasip1 arrived in 1.21; the SDK and the overlay in `build` are tested with 1.26.
    minor=$(go env GOVERSION 2>/dev/null | sed -n 's/^go1\.\([0-9]*\).*/\1/p')
    [ "${minor:-0}" -ge 26 ] && exit
    from_conda go 'go-nocgo=1.26'
    echo 'Go 1.26 or later is needed: install it from https://go.dev/dl/, or install micromamba and run this again.' >&2
    ;;
go-previous)
    # The overlay in `build` is also tested with the release before that.
    go1.25 version >/dev/null 2>&1 && exit
    from_conda go-previous 'go-nocgo=1.25' go go1.25
    echo 'Go 1.25 is needed on PATH as go1.25: get it from https://go.dev/dl/, or install micromamba and run this again.' >&2
    ;;
python)
    # The native reference for the Python of the sandbox.
    python3.14 -c '' 2>/dev/null && exit
    from_conda python 'python=3.14' python3.14 python3.14
    echo 'python3.14 is needed: install it from https://www.python.org/, or install micromamba and run this again.' >&2
    ;;
node)
    # The native reference for the JavaScript of the sandbox.
    from_conda node22 'nodejs=22.22'
    node --version 2>/dev/null | grep -q '^v22\.' && mkdir -p "$tools/node22/bin" && exec ln -sf "$(command -v node)" "$tools/node22/bin"
    echo 'Node.js 22 is needed: install it from https://nodejs.org/, or install micromamba and run this again.' >&2
    ;;
curl | minisign | openssl)
    has "$1" && exit
    if has apt-get && [ "$(id -u)" = 0 ]; then
        apt-get update -qq && exec apt-get install -y -qq "$1"
    fi
    echo "$1 is needed: 'sudo apt-get install $1' or 'brew install $1'." >&2
    ;;
esac
exit 1
