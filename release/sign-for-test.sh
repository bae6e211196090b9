#!/usr/bin/env bash
# Signs the macOS hosts ad hoc and the Windows host with a test certificate, and verifies all three:
# sign-for-test.sh DIR. Only the release workflow has the identities that users' machines trust.
set -euo pipefail
dir=$1
shopt -s nullglob
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for host in "$dir"/executa-wasm-darwin-*; do
  rcodesign sign --binary-identifier executa-wasm --code-signature-flags runtime \
    --entitlements-xml-file "$here/entitlements.plist" "$host"
  python3 "$here/verify_ad_hoc.py" "$host"
done

openssl req -x509 -newkey rsa:2048 -nodes -days 365 -subj '/CN=executa-wasm test certificate' \
  -addext extendedKeyUsage=codeSigning -keyout "$work/key.pem" -out "$work/certificate.pem" 2>/dev/null
for host in "$dir"/executa-wasm-windows-*; do
  osslsigncode sign -certs "$work/certificate.pem" -key "$work/key.pem" -h sha256 -n executa-wasm \
    -in "$host" -out "$work/signed.exe"
  osslsigncode verify -CAfile "$work/certificate.pem" -in "$work/signed.exe"
  cp "$work/signed.exe" "$host" && rm "$work/signed.exe"
done
