# Static checks and the sanitiser build. FILES="a.c b.py" narrows a lint to those files.
CLANG_FORMAT ?= clang-format
CLANG_TIDY ?= clang-tidy
RUFF ?= ruff
MYPY ?= mypy

FILES = $(wildcard $(shell git ls-files --cached --others --exclude-standard ':!tests/compat/releases'))
C_FILES = $(filter %.c %.h,$(FILES))
PYTHON_FILES = $(filter %.py,$(FILES))
SHELL_FILES = $(shell grep -lsE '^.(!/usr/bin/env bash| shellcheck shell=)' /dev/null \
	$(filter-out %.md tests/%.sh,$(FILES)))
TYPED_FILES = $(filter-out tests/%,$(PYTHON_FILES))

.PHONY: lint lint-format lint-includes lint-tidy lint-python lint-shell format sanitise
lint: lint-format lint-includes lint-tidy lint-python lint-shell

format:
	$(if $(C_FILES),@$(CLANG_FORMAT) -i $(C_FILES))
	$(if $(PYTHON_FILES),@$(RUFF) format --quiet $(PYTHON_FILES))

lint-format:
	$(if $(C_FILES),@$(CLANG_FORMAT) --dry-run --Werror $(C_FILES))

lint-includes:
	$(if $(C_FILES),@tests/checks/includes $(C_FILES))

lint-tidy:
	$(if $(filter %.c,$(FILES)),@$(MAKE) --keep-going $(addprefix tidy/,$(filter %.c,$(FILES))))

tidy/%.c:
	@$(CLANG_TIDY) --quiet $*.c -- $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(ISA_FLAGS_$(notdir $*)) \
		-fno-caret-diagnostics

lint-python:
	$(if $(PYTHON_FILES),@$(RUFF) check --quiet $(PYTHON_FILES))
	$(if $(PYTHON_FILES),@$(RUFF) format --quiet --check $(PYTHON_FILES))
	$(if $(TYPED_FILES),@$(MYPY) --no-error-summary $(TYPED_FILES))

lint-shell:
	$(if $(SHELL_FILES),@shellcheck $(SHELL_FILES))
	@if grep -nE '[^|]\| *(head\b|grep +-[a-zA-Z]*[qm])' /dev/null $(SHELL_FILES) $(filter %.sh,$(FILES)); \
	then echo 'under pipefail, a reader that stops early fails its pipe at random: use sed -n'; exit 1; fi

SANITISERS := -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all \
	-fno-omit-frame-pointer

# A finding aborts, so that no test takes it for the exit code of an expected failure.
sanitise:
	@ASAN_OPTIONS=abort_on_error=1:allocator_may_return_null=1 \
		UBSAN_OPTIONS=abort_on_error=1:print_stacktrace=1 SANITISED=1 \
		$(MAKE) test BUILD=$(BUILD)/sanitise CFLAGS='-O1 -g1 $(SANITISERS)' KERNEL_CFLAGS=-Og
