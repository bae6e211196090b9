# The JavaScript SDK, and the toolchain that lints all JavaScript here.

NODE_TOOLS := $(TOOLS)/node
NODE_BIN := $(NODE_TOOLS)/node_modules/.bin
NODE_STAMP := $(NODE_TOOLS)/$(firstword $(shell cksum guest-sdk/js/toolchain/package-lock.json)).stamp
NPM_CI := npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
JS_PATHS := guest-sdk/js guest-sdk/templates/js guest-sdk/templates/ts host/src/author/build/js tests/conformance/js \
	examples/plain-node examples/text-diff
export PATH := $(NODE_BIN):$(PATH)

.PHONY: js-toolchain lint-js test-js
setup:: js-toolchain
lint:: lint-js
test:: test-js

js-toolchain: $(NODE_STAMP)

$(NODE_STAMP):
	rm -rf $(NODE_TOOLS)
	mkdir -p $(NODE_TOOLS)
	cp guest-sdk/js/toolchain/package*.json $(NODE_TOOLS)
	cd $(NODE_TOOLS) && $(NPM_CI)
	touch $@

examples/text-diff/node_modules/.package-lock.json: examples/text-diff/package-lock.json
	cd examples/text-diff && $(NPM_CI)

# Both configs are used from beside the packages that they name.
lint-js: js-toolchain examples/text-diff/node_modules/.package-lock.json
	cp guest-sdk/js/toolchain/eslint.config.js $(NODE_TOOLS)
	echo '{"extends": "$(CURDIR)/guest-sdk/js/tsconfig.json", "compilerOptions": {"paths": {"executa": ["$(CURDIR)/guest-sdk/js/src/api.d.ts"], "*": ["./node_modules/*"]}}}' > $(NODE_TOOLS)/tsconfig.json
	$(NODE_BIN)/prettier --print-width 100 --log-level warn --check $(JS_PATHS:%='%/**/*.{js,mjs,ts}')
	$(NODE_BIN)/eslint --config $(NODE_TOOLS)/eslint.config.js $(JS_PATHS)
	$(NODE_BIN)/tsc --project $(NODE_TOOLS)

test-js:
	node --test guest-sdk/js/tests/*.test.js
