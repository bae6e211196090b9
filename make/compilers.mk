# The examples whose config names a compiler that `build` does not know.

AS_EXAMPLE := examples/readability-as
AS_PACKAGES := $(AS_EXAMPLE)/node_modules/.package-lock.json

.PHONY: compilers lint-compilers
setup:: compilers
lint:: lint-compilers

compilers: $(TOOLS)/venv/bin/zig $(AS_PACKAGES)

# The package calls its command `python-zig`, but a config says `zig`.
$(TOOLS)/venv/bin/zig: | $(TOOLS)/zig-$(ZIG_VERSION).stamp
	folder=$$($(TOOLS)/venv/bin/python -c 'import ziglang; print(ziglang.__path__[0])') && ln -sf "$$folder/zig" $@

$(AS_PACKAGES): $(AS_EXAMPLE)/package-lock.json
	cd $(AS_EXAMPLE) && $(NPM_CI)

lint-compilers: compilers js-toolchain
	$(TOOLS)/venv/bin/zig fmt --check --ast-check examples/units-zig/src
	$(NODE_BIN)/prettier --print-width 100 --log-level warn --check '$(AS_EXAMPLE)/assembly/*.ts'
	cd $(AS_EXAMPLE) && node_modules/.bin/asc --noEmit --pedantic
