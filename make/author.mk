# The C template, the Go overlay, and what the tests of `new`, `build` and `call` need.

ZIG_VERSION := 0.17.1
C_WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes -Werror
GO_PROJECTS := $(wildcard tests/projects/go-*)

.PHONY: lint-author go-previous
setup:: $(TOOLS)/zig-$(ZIG_VERSION).stamp go-previous
lint:: lint-author

$(TOOLS)/zig-$(ZIG_VERSION).stamp: | venv
	$(TOOLS)/venv/bin/pip install --quiet ziglang==$(ZIG_VERSION)
	touch $@

go-previous: | venv
	@scripts/install-tool.sh go-previous "$(TOOLS)"

lint-author: go-toolchain
	$(CC) -std=c11 -O2 $(C_WARNINGS) guest-sdk/templates/c/*.c -o /dev/null
	gofmt -d runtimes/go $(GO_PROJECTS)
	runtimes/go/vet.sh
	for module in $(GO_PROJECTS); do go -C $$module vet ./... || exit; done
