# Builds each host on a runner of its own platform, signs it, runs the signed file, and drafts a
# release. docs/platforms.md lists the secrets.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  host:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    environment: release
    timeout-minutes: 150
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x86_64, runner: ubuntu-24.04 }
          - { platform: linux-aarch64, runner: ubuntu-24.04-arm }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: darwin-x86_64, runner: macos-15-intel }
          - { platform: windows-x86_64, runner: windows-2025, suffix: .exe }
    env:
      PLATFORM: ${{ matrix.platform }}
      HOST: dist/executa-wasm-${{ matrix.platform }}${{ matrix.suffix }}
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Compare the version with the tag
        run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Install Go, for the server that the host is trained against
        uses: actions/setup-go@v7
        with:
          go-version: "1.26"
          cache: false
      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target wasm32-wasip1
      - name: Install Zig, which links against an old glibc
        if: runner.os == 'Linux'
        run: python -m pip install -r release/requirements.txt
      - name: Build
        run: release/build.sh "$PLATFORM" dist

      - name: Sign with the Developer ID and notarise
        if: runner.os == 'macOS'
        env:
          APPLE_CERTIFICATE: ${{ secrets.APPLE_CERTIFICATE }}
          APPLE_CERTIFICATE_PASSWORD: ${{ secrets.APPLE_CERTIFICATE_PASSWORD }}
          APPLE_API_KEY: ${{ secrets.APPLE_API_KEY }}
          APPLE_API_KEY_ID: ${{ secrets.APPLE_API_KEY_ID }}
          APPLE_API_ISSUER: ${{ secrets.APPLE_API_ISSUER }}
        run: release/sign-developer-id.sh "$HOST"
      - name: Sign with Authenticode
        if: runner.os == 'Windows'
        shell: pwsh
        env:
          WINDOWS_CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
          WINDOWS_CERTIFICATE_PASSWORD: ${{ secrets.WINDOWS_CERTIFICATE_PASSWORD }}
        run: |
          $certificate = [Security.Cryptography.X509Certificates.X509Certificate2]::new(
            [Convert]::FromBase64String($env:WINDOWS_CERTIFICATE), $env:WINDOWS_CERTIFICATE_PASSWORD)
          Set-AuthenticodeSignature -FilePath $env:HOST -Certificate $certificate `
            -HashAlgorithm SHA256 -IncludeChain NotRoot -TimestampServer http://timestamp.digicert.com
          $signature = Get-AuthenticodeSignature -FilePath $env:HOST
          if ($signature.Status -ne 'Valid') { throw $signature.StatusMessage }
          if (-not $signature.TimeStamperCertificate) { throw 'The signature has no timestamp.' }

      # A signature can break a binary: the hardened runtime restricts executable memory.
      - name: Run the signed host
        run: python release/smoke.py "$HOST"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: ${{ env.HOST }}
          if-no-files-found: error

  release:
    needs: host
    runs-on: ubuntu-24.04
    environment: release
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Wrap the hosts as wheels and npm packages
        run: python -m pip install --constraint tests/requirements.txt wheel && python release/packages.py dist
      - name: Install minisign
        run: sudo apt-get update && sudo apt-get install -y minisign
      - name: Write and sign the checksums
        env:
          MINISIGN_KEY: ${{ secrets.MINISIGN_KEY }}
          MINISIGN_PASSWORD: ${{ secrets.MINISIGN_PASSWORD }}
          MINISIGN_PUBLIC_KEY: ${{ vars.MINISIGN_PUBLIC_KEY }}
        run: |
          umask 077
          trap 'rm -f "$RUNNER_TEMP/minisign.key"' EXIT
          printenv MINISIGN_KEY >"$RUNNER_TEMP/minisign.key"
          printenv MINISIGN_PUBLIC_KEY >dist/minisign.pub
          release/checksums.sh dist "$RUNNER_TEMP/minisign.key" dist/minisign.pub <<<"$MINISIGN_PASSWORD"
      # `pack --hosts` reads these files, side by side under one URL.
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --generate-notes
