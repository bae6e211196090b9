# The host, its tests, and the toolchains that those need.

HOST := target/debug/executa-wasm
WASM_TARGETS := wasm32-wasip1 wasm32-wasip2
RUST_GUESTS := -p test-guests -p bench-tool -p bench-workloads -p plain-rust -p github-issues
VENV_STAMP := $(TOOLS)/venv/$(firstword $(shell cksum tests/requirements.txt)).stamp

.PHONY: demo rust-targets go-toolchain venv curl minisign cargo-deny lint-dependencies advisories
setup:: rust-targets go-toolchain venv curl minisign

demo: rust-targets
	cargo build --locked
	scripts/demo.sh $(HOST)

# Many tests mostly wait, for a deadline or a grace, so more run at once than there are cores.
test:: export RUST_TEST_THREADS ?= $(shell expr 2 + $$(getconf _NPROCESSORS_ONLN))
test:: setup demo
	cargo test --locked

lint:: setup lint-dependencies
	cargo fmt --all --check
	cargo clippy --locked --all-targets -- -D warnings
	for target in $(WASM_TARGETS); do \
	  cargo clippy --locked --target $$target --target-dir target/lint-guests $(RUST_GUESTS) -- -D warnings || exit; \
	done
	gofmt -d examples/plain-go
	go -C examples/plain-go vet ./...
	shellcheck .ci/run $$(git ls-files '*.sh')

lint-dependencies advisories cargo-deny: export PATH := $(TOOLS)/cargo-deny/bin:$(PATH)
lint-dependencies: cargo-deny
	cargo deny --locked --workspace check licenses bans sources

# It downloads RustSec's database, so it is not part of `lint`.
advisories: cargo-deny
	cargo deny --locked --workspace check advisories

cargo-deny:
	@scripts/install-tool.sh cargo-deny "$(TOOLS)"

rust-targets:
	@for target in $(WASM_TARGETS); do \
	  test -d "$$(rustc --print target-libdir --target $$target)" || rustup target add $$target || exit; \
	done

go-toolchain:
	@scripts/install-tool.sh go "$(TOOLS)"

curl minisign:
	@scripts/install-tool.sh $@ "$(TOOLS)"

venv: $(VENV_STAMP)

$(VENV_STAMP):
	@test -x $(TOOLS)/venv/bin/pip || python3 -m venv $(TOOLS)/venv || \
	  { echo 'The tests need Python 3.11 or later with its venv module (Debian: apt-get install python3-venv).' >&2; exit 1; }
	$(TOOLS)/venv/bin/pip install --quiet -r tests/requirements.txt
	touch $@
