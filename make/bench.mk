# Benchmarks, the long soak and the fuzzers. They are too slow or too noisy for CI, which only lints them.

RELEASE_HOST ?= target/release/executa-wasm
NATIVES := target/bench/release
BENCH_PROJECTS := tests/bench/tool examples/route examples/summariser
# Both builds of the Rust tool get the settings that `executa-wasm build` gives a new project.
TOOL_CARGO_ENV := CARGO_TARGET_DIR=$(CURDIR)/target/bench CARGO_PROFILE_RELEASE_LTO=true CARGO_PROFILE_RELEASE_CODEGEN_UNITS=1
SOAK_INVOKES ?= 1000000
FUZZ_SECONDS ?= 180

.PHONY: bench bench-tools soak fuzz target/release/executa-wasm

target/release/executa-wasm:
	cargo build --locked --release

# `make bench SECTIONS='round_trips starts'` runs a part.
bench: export PATH := $(TOOLS)/node22/bin:$(PATH)
bench: bench-tools
	python tests/bench/bench.py $(RELEASE_HOST) $(NATIVES) $(SECTIONS)

bench-tools: setup $(RELEASE_HOST) examples/text-diff/node_modules/.package-lock.json
	for project in $(BENCH_PROJECTS); do $(TOOL_CARGO_ENV) $(RELEASE_HOST) build $$project || exit; done
	$(TOOL_CARGO_ENV) cargo build --locked --release -p bench-tool
	go -C examples/route build -o $(CURDIR)/$(NATIVES)/route

soak: rust-targets $(RELEASE_HOST)
	SOAK_HOST=$(abspath $(RELEASE_HOST)) SOAK_INVOKES=$(SOAK_INVOKES) cargo test --locked --test e2e soak::mixed -- --nocapture

# The parsers are safe Rust, so no sanitizer, and thus no nightly compiler, is needed.
fuzz:
	for target in frames config sections files; do \
	  mkdir -p fuzz/corpus/$$target && \
	  cargo fuzz run --sanitizer none $$target fuzz/corpus/$$target fuzz/seeds/$$target -- -max_total_time=$(FUZZ_SECONDS) || exit; \
	done

lint:: venv
	cargo fmt --check --manifest-path fuzz/Cargo.toml
	cargo clippy --locked --manifest-path fuzz/Cargo.toml --target-dir target/fuzz -- -D warnings
	ruff format --check --line-length 120 tests/anna tests/bench
	ruff check --line-length 120 tests/anna tests/bench
	mypy --strict tests/bench
