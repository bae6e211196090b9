#!/bin/sh
# Vets the overlay's files, which only compile as parts of Go's own packages.
set -eu
cd "$(dirname "$0")"

library=$(go env GOROOT)/src
overlay=$(mktemp)
trap 'rm "$overlay"' EXIT
entries=$(find . -name '*.go' | cut -c3- | while read -r file; do printf '"%s": "%s",' "$library/$file" "$PWD/$file"; done)
echo "{\"Replace\": {${entries%,}}}" >"$overlay"
find . -mindepth 1 -type d | cut -c3- | GOOS=wasip1 GOARCH=wasm xargs go vet -trimpath -overlay "$overlay"
