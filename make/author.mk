# The C template, and the toolchain that the tests of `build` compile it with.

ZIG_VERSION := 0.17.1
C_WARNINGS := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes -Werror

setup:: $(TOOLS)/zig-$(ZIG_VERSION).stamp

$(TOOLS)/zig-$(ZIG_VERSION).stamp: | venv
	$(TOOLS)/venv/bin/pip install --quiet ziglang==$(ZIG_VERSION)
	touch $@

lint::
	$(CC) -std=c11 -O2 $(C_WARNINGS) guest-sdk/templates/c/*.c -o /dev/null
