# Each file in make/ adds its own steps to `setup`, `test` and `lint`.

# Where `make setup` puts the toolchains that the machine lacks.
TOOLS ?= $(CURDIR)/.tools
export PATH := $(TOOLS)/venv/bin:$(TOOLS)/go/bin:$(PATH)

.DEFAULT_GOAL := help
.PHONY: help setup test lint

help:
	@echo 'make demo    build the host and an example, and show a real invoke'
	@echo 'make test    run every test'
	@echo 'make lint    run every formatter check, linter and type checker'
	@echo 'make bench   compare a tool in the sandbox with the same tool outside it'

include make/host.mk
include $(filter-out make/host.mk,$(sort $(wildcard make/*.mk)))
