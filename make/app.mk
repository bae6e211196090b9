# The example App, tested against Anna's schema and dispatcher, and in Chromium.

APP_STAMP := $(TOOLS)/venv/app-$(firstword $(shell cksum tests/app/requirements.txt)).stamp
APP_JS := examples/anna-app/bundle tests/app

.PHONY: chromium lint-app test-app
setup:: $(APP_STAMP) chromium
lint:: lint-app
test:: test-app

test-app: $(APP_STAMP) chromium rust-targets
	cargo build --locked
	python -m pytest --quiet tests/app

# The ESLint config is used from beside the packages that it names.
lint-app: venv js-toolchain rust-targets
	cargo clippy --locked --target wasm32-wasip1 -p order-quote -- -D warnings
	ruff format --check --line-length 100 tests/app
	ruff check tests/app
	cp guest-sdk/js/toolchain/eslint.config.js $(NODE_TOOLS)
	$(NODE_BIN)/prettier --print-width 100 --log-level warn --check $(APP_JS:%='%/*.{js,ts,html,css}')
	$(NODE_BIN)/eslint --config $(NODE_TOOLS)/eslint.config.js --global window,document $(APP_JS)
	$(NODE_BIN)/tsc --project tests/app

$(APP_STAMP): | venv
	$(TOOLS)/venv/bin/pip install --quiet -r tests/app/requirements.txt
	touch $@

chromium:
	@command -v "$${CHROMIUM:-chromium}" >/dev/null || \
	  { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium; } || \
	  { echo 'Chromium is needed: install it, or set CHROMIUM to its path.' >&2; exit 1; }
