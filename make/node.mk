# The runtime for Node programs, compared with Node 22.

NODE_RUNTIME := runtimes/node
NODE_22 := $(TOOLS)/node22/bin/node

.PHONY: lint-node openssl test-node
setup:: $(NODE_22)
lint:: lint-node
test:: test-node

$(NODE_22):
	@scripts/install-tool.sh node "$(TOOLS)"

openssl:
	@scripts/install-tool.sh openssl "$(TOOLS)"

%/node_modules/.package-lock.json: %/package-lock.json
	cd $* && $(NPM_CI)

# The end-to-end tests use the same cache, so the interpreter is made once.
test-node: export EXECUTA_WASM_CACHE_DIR := $(CURDIR)/target/tmp/cache
# `build` takes its locale data from the Node that it finds.
test-node: export PATH := $(dir $(NODE_22)):$(PATH)
test-node: $(NODE_22) openssl tests/node/node_modules/.package-lock.json
	cargo build --locked
	$(HOST) build tests/node
	node --test --test-reporter=spec --test-timeout=900000 tests/node/*.test.mjs

# The ESLint config is used from beside the packages that it names.
lint-node: js-toolchain $(NODE_RUNTIME)/node_modules/.package-lock.json
	cp $(NODE_RUNTIME)/eslint.config.js $(NODE_TOOLS)/node.eslint.config.js
	$(NODE_BIN)/prettier --print-width 120 --log-level warn --check '$(NODE_RUNTIME)/**/*.{js,ts}' 'tests/{node,bench}/**/*.{js,mjs}'
	$(NODE_BIN)/eslint --config $(NODE_TOOLS)/node.eslint.config.js $(NODE_RUNTIME) tests/node tests/bench
	$(NODE_BIN)/tsc --project $(NODE_RUNTIME)/src
	$(NODE_BIN)/tsc --project $(NODE_RUNTIME)/tools
