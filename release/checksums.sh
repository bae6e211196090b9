#!/usr/bin/env bash
# Checks the hosts' sizes, and signs the checksums of them and their packages: checksums.sh DIR SECRET_KEY PUBLIC_KEY
# Run it last, because signing a host changes its bytes. minisign reads the key's password on stdin.
set -euo pipefail
dir=$1 secret_key=$2 public_key=$3
max_compressed_bytes=14000000
version=$(sed -n 's/^version = "\(.*\)"$/\1/p' "$(dirname "$0")/../Cargo.toml")

for host in "$dir"/executa-wasm-*; do
  [[ $host != *.tgz ]] || continue
  compressed=$(gzip -c <"$host" | wc -c)
  echo "$(basename "$host"): $(wc -c <"$host") bytes, $compressed compressed"
  if ((compressed > max_compressed_bytes)); then
    echo "$host is over $max_compressed_bytes bytes compressed" >&2
    exit 1
  fi
done

(cd "$dir" && sha256sum executa[-_]wasm-* >SHA256SUMS)
# `pack` reads the version from the signed comment.
minisign -S -s "$secret_key" -t "executa-wasm $version" -m "$dir/SHA256SUMS"
minisign -V -p "$public_key" -m "$dir/SHA256SUMS"
