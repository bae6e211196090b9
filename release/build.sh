#!/usr/bin/env bash
# Builds the host for one of Anna's platforms: build.sh PLATFORM OUT_DIR
# macOS and Windows build their own hosts with their own toolchains; all else goes through Zig.
# A host for this machine is built twice: the first counts what it runs, and the second is optimised by that profile.
set -euo pipefail
platform=$1 out=$2
here=$(cd "$(dirname "$0")" && pwd)
target_dir=${CARGO_TARGET_DIR:-$here/../target}

cargo=cargo-zigbuild glibc='' suffix='' flags=()
read -ra rustflags <<<"${RUSTFLAGS:-}"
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
  cargo=cargo target=x86_64-pc-windows-msvc target_dir=$(cygpath --mixed "$target_dir")
  # A user's machine may lack the Visual C++ runtime.
  rustflags+=(-Ctarget-feature=+crt-static)
  ;;
darwin-*/Darwin) cargo=cargo ;;
darwin-*/*)
  "$here/apple-stubs.sh" "$target_dir/apple-stubs"
  # Without padding, the header has no room for the load command of a signature.
  flags=(-L "framework=$target_dir/apple-stubs" -C 'link-arg=-Wl,-headerpad,0x1000')
  ;;
esac

# build FOLDER [RUSTFLAG...]
# A profile knows functions by their symbols, which differ unless Cargo, its arguments and its settings are the same.
build() {
  local all=(${rustflags[@]+"${rustflags[@]}"} "${@:2}")
  # Unlike RUSTFLAGS, this lets a path have spaces.
  CARGO_ENCODED_RUSTFLAGS=$(IFS=$'\x1f' && echo "${all[*]-}") CARGO_TARGET_DIR=$1 "$cargo" rustc --release --locked \
    -p executa-wasm --bin executa-wasm --target "$target$glibc" -- ${flags[@]+"${flags[@]}"}
}

rustup target add "$target"
built=$target/release/executa-wasm$suffix
if [[ $target == "$(rustc --print host-tuple)" ]]; then
  counting=$target_dir/counting profile=$target_dir/counting/host.profdata
  training=$here/../tests/bench/host_profile.py
  rustup target add wasm32-wasip1 wasm32-wasip2
  rustup component add llvm-tools
  # Zig cannot link the runtime that counts.
  build "$counting" -Cprofile-generate ${glibc:+-Clinker=cc}
  # No two trainings count quite the same, and a new profile rebuilds everything.
  [[ $profile -nt $counting/$built && $profile -nt $training ]] || python "$training" "$counting/$built" "$profile"
  # In a program this large, LLVM would optimise all but the busiest loops for size, and a call has hardly any.
  rustflags+=("-Cprofile-use=$profile" -Cllvm-args=-pgso-cold-code-only)
fi
build "$target_dir"
mkdir -p "$out"
cp "$target_dir/$built" "$out/executa-wasm-$platform$suffix"
