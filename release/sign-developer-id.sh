#!/usr/bin/env bash
# On macOS, signs a host with a Developer ID and has Apple notarise it: sign-developer-id.sh HOST
# docs/platforms.md describes the APPLE_* variables.
set -euo pipefail
host=$1
here=$(cd "$(dirname "$0")" && pwd)
: "${APPLE_CERTIFICATE:?}" "${APPLE_API_KEY:?}" "${APPLE_API_KEY_ID:?}" "${APPLE_API_ISSUER:?}"

work=$(mktemp -d)
keychain=$work/signing.keychain-db password=$(uuidgen)
trap 'security delete-keychain "$keychain"; rm -rf "$work"' EXIT
security create-keychain -p "$password" "$keychain"
security unlock-keychain -p "$password" "$keychain"
base64 --decode <<<"$APPLE_CERTIFICATE" >"$work/certificate.p12"
security import "$work/certificate.p12" -k "$keychain" -P "$APPLE_CERTIFICATE_PASSWORD" -T /usr/bin/codesign
security set-key-partition-list -S apple-tool:,apple: -s -k "$password" "$keychain" >/dev/null
# codesign finds the certificate's chain only in keychains on the search list.
security list-keychains -d user | xargs security list-keychains -d user -s "$keychain"

codesign --force --timestamp --options runtime --identifier executa-wasm \
  --entitlements "$here/entitlements.plist" --keychain "$keychain" --sign 'Developer ID Application' "$host"
codesign --verify --strict --verbose=2 "$host"

# A bare executable cannot hold a stapled ticket, so Gatekeeper looks it up online.
printenv APPLE_API_KEY >"$work/key.p8"
ditto -c -k "$host" "$work/host.zip"
xcrun notarytool submit "$work/host.zip" --wait --output-format json \
  --key "$work/key.p8" --key-id "$APPLE_API_KEY_ID" --issuer "$APPLE_API_ISSUER" | tee "$work/verdict.json"
test "$(plutil -extract status raw "$work/verdict.json")" = Accepted
