# The Rust SDK, and the guests that use it. They are named one by one because
# `--workspace` would unify their features with the host's and rebuild Wasmtime.
RUST_SDK := -p executa -p executa-macros
RUST_SDK_GUESTS := -p conformance -p notebook -p notes
# The end-to-end tests build in the same folder, so dependencies compile once.
RUST_SDK_FLAGS := --locked --config tests/conformance/rust/native.toml --target-dir target/tmp/projects

lint:: rust-targets
	rustfmt --check --edition 2024 --config max_width=100,use_small_heuristics=Default guest-sdk/templates/rust/src/main.rs
	cargo clippy $(RUST_SDK_FLAGS) --all-targets $(RUST_SDK) -- -D warnings
	cargo clippy $(RUST_SDK_FLAGS) --lib --bins --examples --target wasm32-wasip1 -p executa $(RUST_SDK_GUESTS) -- -D warnings
	cargo clippy $(RUST_SDK_FLAGS) --lib --target wasm32-wasip2 -p executa -- -D warnings

test::
	cargo test $(RUST_SDK_FLAGS) $(RUST_SDK)
