# The host, its tests, and the toolchains that those need.

HOST := target/debug/executa-wasm
WASM_TARGETS := wasm32-wasip1 wasm32-wasip2
VENV_STAMP := $(TOOLS)/venv/$(firstword $(shell cksum tests/requirements.txt)).stamp

.PHONY: demo rust-targets go-toolchain venv minisign
setup:: rust-targets go-toolchain venv minisign

test:: setup
	cargo test --locked

lint:: setup
	cargo fmt --all --check
	cargo clippy --locked --all-targets -- -D warnings

rust-targets:
	@for target in $(WASM_TARGETS); do \
	  test -d "$$(rustc --print target-libdir --target $$target)" || rustup target add $$target || exit; \
	done

go-toolchain:
	@scripts/install-tool.sh go "$(TOOLS)"

minisign:
	@scripts/install-tool.sh minisign "$(TOOLS)"

venv: $(VENV_STAMP)

$(VENV_STAMP):
	@test -x $(TOOLS)/venv/bin/pip || python3 -m venv $(TOOLS)/venv || \
	  { echo 'The tests need Python 3.11 or later with its venv module (Debian: apt-get install python3-venv).' >&2; exit 1; }
	$(TOOLS)/venv/bin/pip install --quiet -r tests/requirements.txt
	touch $@
