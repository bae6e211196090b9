# Benchmarks, the long soak and the fuzzers. They are too slow or too noisy for CI, which only lints them.

# The host for this machine, built as for a release.
BUILT_HOST := target/released/executa-wasm-linux-$(shell uname -m)
RELEASE_HOST ?= $(BUILT_HOST)
NATIVES := target/bench/release
BENCH_PROJECTS := tests/bench/tool tests/bench/workloads examples/route examples/summariser
BENCH_HTTP := tests/bench/http
# Python programs whose packages only `build` installs.
BENCH_WITH_PACKAGES := $(BENCH_HTTP)/python tests/bench/training
# The host that builds the guests, and so gives them their runtimes.
BUILD_HOST ?= $(RELEASE_HOST)
# Both builds of a Rust tool get the settings that `executa-wasm build` gives a new project.
TOOL_CARGO_ENV := CARGO_TARGET_DIR=$(CURDIR)/target/bench CARGO_PROFILE_RELEASE_LTO=true CARGO_PROFILE_RELEASE_CODEGEN_UNITS=1
SOAK_INVOKES ?= 1000000
FUZZ_SECONDS ?= 180

.PHONY: bench bench-http-tools bench-tools python-profile soak start-functions fuzz $(BUILT_HOST)

$(BUILT_HOST): go-toolchain zigbuild
	release/build.sh linux-$$(uname -m) $(@D)

# Otherwise only a release would find out that its training no longer runs.
test:: demo go-toolchain venv
	python tests/bench/host_profile.py $(HOST)

# `make bench SECTIONS='round_trips starts'` runs a part.
bench: export PATH := $(TOOLS)/node22/bin:$(PATH)
bench: setup $(RELEASE_HOST) $(if $(filter-out http authoring,$(or $(SECTIONS),all)),bench-tools) $(if $(filter http,$(or $(SECTIONS),http)),bench-http-tools)
	python tests/bench/bench.py $(RELEASE_HOST) $(NATIVES) $(SECTIONS)

bench-tools: setup $(RELEASE_HOST) examples/text-diff/node_modules/.package-lock.json
	for project in $(BENCH_PROJECTS); do $(TOOL_CARGO_ENV) $(BUILD_HOST) build $$project || exit; done
	$(TOOL_CARGO_ENV) cargo build --locked --release -p bench-tool
	$(TOOL_CARGO_ENV) cargo build --locked --release -p bench-workloads
	go -C examples/route build -o $(CURDIR)/$(NATIVES)/route

bench-http-tools: setup $(RELEASE_HOST)
	for language in rust go python; do $(TOOL_CARGO_ENV) $(BUILD_HOST) build $(BENCH_HTTP)/$$language || exit; done
	$(TOOL_CARGO_ENV) cargo build --locked --release -p bench-http
	for program in go server; do go -C $(BENCH_HTTP)/$$program build -o $(CURDIR)/$(NATIVES)/ || exit; done
	uv pip install --quiet --python python3.14 -r $(BENCH_HTTP)/python/requirements.txt --target $(NATIVES)/python-packages

# Renews the list by which the linker lays out the host, after a new compiler or much new code. It needs Valgrind.
start-functions: rust-targets venv
	cargo rustc --locked --release -p executa-wasm --bin executa-wasm -- -C strip=none
	$(TOOL_CARGO_ENV) target/release/executa-wasm build tests/bench/tool
	python tests/bench/start_functions.py target/release/executa-wasm tests/bench/tool >target/start-functions.txt
	mv target/start-functions.txt host/build

# Renews the profile by which `build` lays out CPython, after a new componentize-py or a changed hook.
python-profile: setup $(TOOLS)/cpython/test
	cargo build --locked --features count-python
	cp $(HOST) target/counting-host
	python tests/bench/python_profile.py target/counting-host $(TOOLS)/cpython >target/python-profile.txt
	mv target/python-profile.txt host/src/author/build/python/interpreter/profile.txt

soak: rust-targets $(RELEASE_HOST)
	SOAK_HOST=$(abspath $(RELEASE_HOST)) SOAK_INVOKES=$(SOAK_INVOKES) cargo test --locked --test e2e soak::mixed -- --nocapture

# The parsers are safe Rust, so no sanitizer, and thus no nightly compiler, is needed.
fuzz:
	for target in frames config sections files; do \
	  mkdir -p fuzz/corpus/$$target && \
	  cargo fuzz run --sanitizer none $$target fuzz/corpus/$$target fuzz/seeds/$$target -- -max_total_time=$(FUZZ_SECONDS) || exit; \
	done

lint:: venv go-toolchain rust-targets
	cargo clippy --locked -p bench-http -- -D warnings
	cargo clippy --locked -p bench-http --target wasm32-wasip1 --target-dir target/lint-guests -- -D warnings
	cargo fmt --check --manifest-path fuzz/Cargo.toml
	cargo clippy --locked --manifest-path fuzz/Cargo.toml --target-dir target/fuzz -- -D warnings
	ruff format --check --line-length 120 tests/anna tests/bench
	ruff check --line-length 120 tests/anna tests/bench
	mypy --strict $(BENCH_WITH_PACKAGES:%=--exclude %) tests/bench
	for program in $(BENCH_WITH_PACKAGES); do mypy --strict --ignore-missing-imports $$program || exit; done
	gofmt -d $(BENCH_HTTP)
	for program in go server; do go -C $(BENCH_HTTP)/$$program vet ./... || exit; done
