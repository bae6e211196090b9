# The Python SDK, and the toolchain that the tests of `build` compile Python with.

COMPONENTIZE_PY_VERSION := 0.25.1
UV_VERSION := 0.13.15
COMPONENTIZE_PY_STAMP := $(TOOLS)/componentize-py-$(COMPONENTIZE_PY_VERSION).stamp
PYTHON_SDK := guest-sdk/python/executa
PYTHON_PROGRAMS := guest-sdk/templates/python/main.py examples/summariser/main.py examples/plain-python/panel.py
PYTHON_TESTS := guest-sdk/python/tests tests/conformance/python/main.py tests/cpython tests/e2e tests/projects tests/recipes
RUFF_OPTIONS := --config guest-sdk/python/pyproject.toml $(PYTHON_SDK) $(PYTHON_PROGRAMS) examples/thumbnail $(PYTHON_TESTS)
EXAMPLE_PACKAGES := target/tmp/thumbnail-packages
WIT_BINDINGS := target/tmp/python-bindings

.PHONY: cpython-list lint-python lint-python-runtime lint-recipes native-python test-cpython test-python test-recipes
setup:: native-python
setup:: $(COMPONENTIZE_PY_STAMP)
setup:: $(TOOLS)/uv-$(UV_VERSION).stamp
lint:: lint-python lint-recipes
test:: test-python test-cpython

$(COMPONENTIZE_PY_STAMP): | venv
	$(TOOLS)/venv/bin/pip install --quiet componentize-py==$(COMPONENTIZE_PY_VERSION)
	touch $@

$(TOOLS)/uv-$(UV_VERSION).stamp: | venv
	$(TOOLS)/venv/bin/pip install --quiet uv==$(UV_VERSION)
	touch $@

native-python: venv
	@scripts/install-tool.sh python "$(TOOLS)"

# The programs share the name `main`, so mypy takes them one by one.
lint-python: $(TOOLS)/uv-$(UV_VERSION).stamp lint-python-runtime
	ruff format --check $(RUFF_OPTIONS)
	ruff check $(RUFF_OPTIONS)
	mypy --strict $(PYTHON_SDK)
	for program in $(PYTHON_PROGRAMS); do MYPYPATH=guest-sdk/python mypy --strict $$program || exit; done
	uv pip install --quiet --python $(TOOLS)/venv -r examples/thumbnail/pyproject.toml --target $(EXAMPLE_PACKAGES)
	PYTHONPATH=$(EXAMPLE_PACKAGES) mypy --strict examples/thumbnail/thumbnail.py

lint-recipes: compilers
	scripts/lint-recipes.sh

lint-python-runtime: venv $(COMPONENTIZE_PY_STAMP)
	ruff format --check runtimes/python
	ruff check runtimes/python
	rm -rf $(WIT_BINDINGS)
	componentize-py --quiet --world tool --wit-path runtimes/python/wit bindings $(WIT_BINDINGS)
	MYPYPATH=$(WIT_BINDINGS) mypy --strict --python-version 3.14 runtimes/python

# Every version that a recipe lists, which takes over an hour. `RECIPES='pillow jiter==0.21.0'` picks some.
test-recipes: setup
	cargo build --locked
	EXECUTA_WASM_CACHE_DIR=$(CURDIR)/target/tmp/cache python tests/recipes/run.py $(HOST) $(RECIPES)

# CPython's own tests of what the runtime adds, in the sandbox.
CPYTHON_TESTS := EXECUTA_WASM_CACHE_DIR=$(CURDIR)/target/tmp/cache python tests/cpython/run.py $(HOST) $(TOOLS)/cpython

$(TOOLS)/cpython/test:
	tests/cpython/fetch.sh $(@D)

test-cpython cpython-list: setup $(TOOLS)/cpython/test
	cargo build --locked
	$(CPYTHON_TESTS) $(if $(filter cpython-list,$@),--update)

test-python: venv
	cd guest-sdk/python && python -m pytest --quiet
