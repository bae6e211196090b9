#!/usr/bin/env bash
# Writes text stubs of the Apple frameworks that hold the system's root certificates and report changed files,
# so that the host links without Apple's SDK: apple-stubs.sh OUT_DIR
# A stub only tells the linker which framework has a symbol. The names come from the Rust bindings.
set -euo pipefail
out=$1
metadata=$(cargo metadata --locked --format-version 1 --filter-platform aarch64-apple-darwin)

stub() {
  local framework=$1 crates=$2 prefixes=$3 manifests symbols
  manifests=$(grep -oE "\"manifest_path\":\"[^\"]*/($crates)-[0-9][^\"]*" <<<"$metadata" | cut -d'"' -f4)
  symbols=$(while read -r manifest; do grep -rhoE "(fn|static) k?($prefixes)\w+" "${manifest%/*}/src"; done <<<"$manifests" |
    sed 's/.* /_/' | sort -u | paste -sd, -)
  mkdir -p "$out/$framework.framework"
  cat >"$out/$framework.framework/$framework.tbd" <<STUB
--- !tapi-tbd
tbd-version: 4
targets: [ x86_64-macos, arm64-macos ]
install-name: '/System/Library/Frameworks/$framework.framework/Versions/A/$framework'
exports:
  - targets: [ x86_64-macos, arm64-macos ]
    symbols: [ ${symbols//,/, } ]
...
STUB
}

stub CoreFoundation 'core-foundation-sys|objc2-core-foundation' CF
stub CoreServices objc2-core-services FSEvent
stub Security security-framework-sys 'Sec|SSL|Authorization|CMS'
