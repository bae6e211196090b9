#!/bin/sh
# Vets the overlay's files, which only compile as parts of Go's own packages.
set -eu
cd "$(dirname "$0")"

library=$(go env GOROOT)/src
overlay=$(mktemp)
trap 'rm "$overlay"' EXIT
entries=$(find * -name '*.go' | while read -r file; do printf '"%s": "%s",' "$library/$file" "$PWD/$file"; done)
echo "{\"Replace\": {${entries%,}}}" >"$overlay"
GOOS=wasip1 GOARCH=wasm go vet -trimpath -overlay "$overlay" $(find * -type d)
