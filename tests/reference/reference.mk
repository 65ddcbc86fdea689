# The comparisons with PyTorch. None is part of `make test`.
#   make check-real DATA=DIR WEIGHTS=DIR     every model at full size, on real speech
#   make check-whisper DATA=TSV WEIGHTS=DIR  a published Whisper's transcripts of a manifest
#   make distances AUDIO=FILE WEIGHTS=DIR    the tables of docs/tracing.md
#   make fixtures                            regenerates tests/fixtures
#   make check-training                      gradients and 20 steps, at both published widths
# MODELS="asr e-vpc" narrows check-real and distances. They keep a Python environment, seeded checkpoints and
# PyTorch's results in REFERENCE_SCRATCH (about 12 GB); REFERENCE_PYTHON names another environment.
REFERENCE_SCRATCH ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/voxleak-reference
REFERENCE_PYTHON ?= $(REFERENCE_SCRATCH)/venv/bin/python
REFERENCE_READY := $(if $(filter file,$(origin REFERENCE_PYTHON)),$(REFERENCE_SCRATCH)/venv/ready)
REFERENCE_OPTIONS = --build '$(BUILD)' --weights '$(WEIGHTS)' --scratch '$(REFERENCE_SCRATCH)' \
	$(MODELS:%=--model %)

$(REFERENCE_SCRATCH)/venv/ready: tests/reference/requirements.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --requirement $<
	@touch $@

# $(call require_variable,NAME) stops a goal before its slow prerequisites are made.
require_variable = $(if $($(1)),,$(error give $(1)=...; see tests/reference/reference.mk))
$(if $(filter check-real check-whisper,$(MAKECMDGOALS)),$(call require_variable,DATA))
$(if $(filter distances,$(MAKECMDGOALS)),$(call require_variable,AUDIO))
$(if $(filter check-real check-whisper distances,$(MAKECMDGOALS)),$(call require_variable,WEIGHTS))

.PHONY: check-real check-training check-whisper distances fixtures
check-real: all $(REFERENCE_READY)
	@$(REFERENCE_PYTHON) tests/reference/check_real.py $(REFERENCE_OPTIONS) '$(DATA)'

check-whisper: all $(REFERENCE_READY)
	@$(REFERENCE_PYTHON) tests/reference/check_whisper.py $(BUILD)/voxleak '$(WEIGHTS)' '$(DATA)'

distances: all $(REFERENCE_READY)
	@$(REFERENCE_PYTHON) tests/reference/distances.py $(REFERENCE_OPTIONS) '$(AUDIO)'

fixtures: $(REFERENCE_READY)
	$(REFERENCE_PYTHON) tests/reference/fixtures.py
	$(REFERENCE_PYTHON) tests/reference/families.py
	$(REFERENCE_PYTHON) tests/reference/whispers.py
	$(REFERENCE_PYTHON) tests/reference/containers.py
	$(REFERENCE_PYTHON) tests/reference/training.py

check-training: $(BUILD)/tests/unit/test_gradients $(REFERENCE_READY)
	@set -e; folder=$$(mktemp -d); trap 'rm -r "$$folder"' EXIT; for width in 512 1024; do \
		$(REFERENCE_PYTHON) tests/reference/training.py "$$folder" $$width; \
		(cd "$$folder" && FIXTURES=. VOXLEAK_HOME=. $(abspath $<)); done
