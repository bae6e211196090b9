#!/usr/bin/env bash
# Builds the host for one of Anna's platforms: build.sh PLATFORM OUT_DIR
# macOS and Windows build their own hosts with their own toolchains; all else goes through Zig.
set -euo pipefail
platform=$1 out=$2
here=$(cd "$(dirname "$0")" && pwd)
target_dir=${CARGO_TARGET_DIR:-$here/../target}

cargo=(cargo-zigbuild) glibc='' suffix='' flags=()
case $platform in
linux-x86_64) target=x86_64-unknown-linux-gnu glibc=.2.17 ;;
linux-aarch64) target=aarch64-unknown-linux-gnu glibc=.2.17 ;;
# Unlike windows-gnu, this target lets the linker drop unused functions, without which the host is too large.
windows-x86_64) target=x86_64-pc-windows-gnullvm suffix=.exe ;;
darwin-arm64) target=aarch64-apple-darwin ;;
darwin-x86_64) target=x86_64-apple-darwin ;;
*) echo "unknown platform: $platform" >&2 && exit 2 ;;
esac

# Zig would otherwise ask for one of the newest releases of macOS.
[[ $platform != darwin-* ]] || export MACOSX_DEPLOYMENT_TARGET=11.0

case $platform/$(uname -s) in
windows-*/MINGW* | windows-*/MSYS*)
  cargo=(cargo) target=x86_64-pc-windows-msvc
  # A user's machine may lack the Visual C++ runtime.
  export RUSTFLAGS="${RUSTFLAGS:-} -C target-feature=+crt-static"
  ;;
darwin-*/Darwin) cargo=(cargo) ;;
darwin-*/*)
  "$here/apple-stubs.sh" "$target_dir/apple-stubs"
  # Without padding, the header has no room for the load command of a signature.
  flags=(-L "framework=$target_dir/apple-stubs" -C 'link-arg=-Wl,-headerpad,0x1000')
  ;;
esac

rustup target add "$target"
"${cargo[@]}" rustc --release --locked -p executa-wasm --bin executa-wasm --target "$target$glibc" -- ${flags[@]+"${flags[@]}"}
mkdir -p "$out"
cp "$target_dir/$target/release/executa-wasm$suffix" "$out/executa-wasm-$platform$suffix"
