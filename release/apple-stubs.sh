#!/usr/bin/env bash
# Writes text stubs of the two Apple frameworks that hold the system's root certificates,
# so that the host links without Apple's SDK: apple-stubs.sh OUT_DIR
# A stub only tells the linker which framework has a symbol. The names come from the Rust bindings.
set -euo pipefail
out=$1
metadata=$(cargo metadata --locked --format-version 1 --filter-platform aarch64-apple-darwin)

stub() {
  local framework=$1 crate=$2 prefixes=$3 manifest symbols
  manifest=$(grep -oE "\"manifest_path\":\"[^\"]*/$crate-[0-9][^\"]*" <<<"$metadata" | cut -d'"' -f4)
  symbols=$(grep -rhoE "pub (fn|static) k?($prefixes)\w+" "$(dirname "$manifest")/src" |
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

stub CoreFoundation core-foundation-sys CF
stub Security security-framework-sys 'Sec|SSL|Authorization|CMS'
