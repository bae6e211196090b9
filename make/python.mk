# The Python SDK, and the toolchain that the tests of `build` compile Python with.

COMPONENTIZE_PY_VERSION := 0.25.1
UV_VERSION := 0.13.15
PYTHON_SOURCES := guest-sdk/python/executa runtimes/python
PYTHON_PROGRAMS := guest-sdk/templates/python/main.py examples/summariser/main.py
PYTHON_TESTS := guest-sdk/python/tests tests/conformance/python/main.py tests/projects/python-script
PYTHON_TESTS += tests/projects/python-library
RUFF_OPTIONS := --config guest-sdk/python/pyproject.toml $(PYTHON_SOURCES) $(PYTHON_PROGRAMS) $(PYTHON_TESTS)

.PHONY: lint-python native-python test-python
setup:: native-python
setup:: $(TOOLS)/componentize-py-$(COMPONENTIZE_PY_VERSION).stamp
setup:: $(TOOLS)/uv-$(UV_VERSION).stamp
lint:: lint-python
test:: test-python

$(TOOLS)/componentize-py-$(COMPONENTIZE_PY_VERSION).stamp: | venv
	$(TOOLS)/venv/bin/pip install --quiet componentize-py==$(COMPONENTIZE_PY_VERSION)
	touch $@

$(TOOLS)/uv-$(UV_VERSION).stamp: | venv
	$(TOOLS)/venv/bin/pip install --quiet uv==$(UV_VERSION)
	touch $@

native-python: venv
	@scripts/install-tool.sh python "$(TOOLS)"

# The programs share the name `main`, so mypy takes them one by one.
lint-python: venv
	ruff format --check $(RUFF_OPTIONS)
	ruff check $(RUFF_OPTIONS)
	mypy --strict $(PYTHON_SOURCES)
	for program in $(PYTHON_PROGRAMS); do MYPYPATH=guest-sdk/python mypy --strict $$program || exit; done

test-python: venv
	cd guest-sdk/python && python -m pytest --quiet
