# The host for each of Anna's platforms. docs/platforms.md says what has been run where.

DIST ?= dist
PLATFORMS ?= linux-x86_64 linux-aarch64 windows-x86_64 darwin-arm64 darwin-x86_64
# Without a key of your own, the checksums are signed with one that is made on the spot.
MINISIGN_KEY ?= $(TOOLS)/test-minisign.key
MINISIGN_PUBLIC_KEY ?= $(MINISIGN_KEY:.key=.pub)

RCODESIGN_VERSION := 0.29.0
ZIGBUILD_STAMP := $(TOOLS)/venv/zigbuild-$(firstword $(shell cksum release/requirements.txt)).stamp
WORKFLOW_LINTERS := actionlint=1.7.12 shellcheck
# One target for each operating system that `cfg` tells apart.
FOREIGN_TARGETS := x86_64-pc-windows-gnu aarch64-apple-darwin

# Stops before the slow part unless these programs are here, and names their Debian packages.
need = @for program in $1; do command -v $$program >/dev/null || { echo "$$program is needed: apt-get install $2" >&2; exit 1; }; done

.PHONY: zigbuild dist dist-test test-windows-paths actionlint lint-release lint-platforms
# The tests lint the workflow that `new --ci` writes.
export PATH := $(PATH):$(TOOLS)/actionlint/bin
setup:: actionlint
lint:: lint-release lint-platforms

dist: export PATH := $(TOOLS)/rcodesign/bin:$(PATH)
dist: go-toolchain zigbuild $(TOOLS)/rcodesign/bin/rcodesign $(MINISIGN_KEY) minisign
	$(call need,osslsigncode openssl npm,osslsigncode openssl npm)
	rm -f $(DIST)/executa[-_]wasm-* $(DIST)/SHA256SUMS*
	for platform in $(PLATFORMS); do release/build.sh $$platform $(DIST) || exit; done
	release/sign-for-test.sh $(DIST)
	python release/packages.py $(DIST)
	release/checksums.sh $(DIST) $(MINISIGN_KEY) $(MINISIGN_PUBLIC_KEY)

# Runs what `make dist` left, on an x86-64 Linux machine.
dist-test: rust-targets zigbuild
	$(call need,qemu-aarch64 wine,qemu-user libc6-arm64-cross libgcc-s1-arm64-cross wine wine64)
	python release/smoke.py $(DIST)/executa-wasm-linux-x86_64
	python release/smoke.py qemu-aarch64 -L /usr/aarch64-linux-gnu $(DIST)/executa-wasm-linux-aarch64
	WINEPREFIX=$(TOOLS)/wine python release/smoke.py $(CURDIR)/release/wine.sh $(DIST)/executa-wasm-windows-x86_64.exe

# The checks on untrusted paths as Windows applies them, without the hour that a whole host takes.
test-windows-paths: export WINEPREFIX := $(TOOLS)/wine
test-windows-paths: export CARGO_TARGET_X86_64_PC_WINDOWS_GNULLVM_RUNNER := $(CURDIR)/release/wine.sh
test-windows-paths: zigbuild
	$(call need,wine,wine wine64)
	rustup target add x86_64-pc-windows-gnullvm
	cargo-zigbuild test --locked -p windows-paths --target x86_64-pc-windows-gnullvm

lint-release: venv rust-targets actionlint
	actionlint
	shellcheck release/*.sh
	ruff format --check --line-length 100 release
	ruff check release
	mypy --strict --follow-untyped-imports --untyped-calls-exclude wheel release
	cargo clippy --locked --target wasm32-wasip1 -p smoke-guest -- -D warnings

# Nothing is linked, so `true` can stand in for the C compilers of those systems.
lint-platforms:
	rustup target add $(FOREIGN_TARGETS)
	TARGET_CC=true TARGET_AR=true cargo clippy --locked --all-targets $(FOREIGN_TARGETS:%=--target %) -- -D warnings

zigbuild: $(ZIGBUILD_STAMP)

$(ZIGBUILD_STAMP): | venv
	$(TOOLS)/venv/bin/pip install --quiet -r release/requirements.txt
	touch $@

# Unoptimised, it is built far sooner, and signs a host in seconds all the same.
$(TOOLS)/rcodesign/bin/rcodesign:
	cargo install --debug --locked --no-default-features --root $(TOOLS)/rcodesign apple-codesign@$(RCODESIGN_VERSION)

actionlint:
	@{ command -v actionlint && command -v shellcheck; } >/dev/null || \
	  micromamba create --quiet --yes --prefix $(TOOLS)/actionlint --channel conda-forge $(WORKFLOW_LINTERS) || \
	  { echo 'actionlint and shellcheck are needed: install them, or install micromamba and run this again.' >&2; exit 1; }

$(TOOLS)/test-minisign.key: | minisign
	minisign -G -W -s $@ -p $(@:.key=.pub)
