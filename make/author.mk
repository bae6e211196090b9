# The C template, and what the tests of `new`, `build` and `call` need.

ZIG_VERSION := 0.17.1
C_WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes -Werror

.PHONY: lint-author
setup:: $(TOOLS)/zig-$(ZIG_VERSION).stamp
lint:: lint-author

$(TOOLS)/zig-$(ZIG_VERSION).stamp: | venv
	$(TOOLS)/venv/bin/pip install --quiet ziglang==$(ZIG_VERSION)
	touch $@

lint-author: go-toolchain
	$(CC) -std=c11 -O2 $(C_WARNINGS) guest-sdk/templates/c/*.c -o /dev/null
	gofmt -d tests/projects/go-signals
	GOOS=wasip1 GOARCH=wasm go -C tests/projects/go-signals vet ./...
