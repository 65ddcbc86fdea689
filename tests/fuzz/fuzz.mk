# libFuzzer, under ASan and UBSan.
#   make fuzz-NAME SECONDS=600   searches with fuzz_NAME.c, going on from its last search
#   make fuzz                    a short run of every target, from its seeds and a fixed seed
# A finding is left in build/fuzz/findings/. Once it is mended, move it to seeds/NAME/, where
# `make test` replays it.
SECONDS ?= 60
FUZZ_NAMES := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_BUILD = $(abspath $(BUILD)/fuzz)
FUZZ_MAIN ?= $(BUILD)/tests/fuzz/replay.o

$(BUILD)/tests/fuzz/fuzz_%: $(BUILD)/tests/fuzz/fuzz_%.o $(FUZZ_MAIN) $(BUILD)/internal.a
	$(LINK) $^ $(LIBS) -o $@

test-programs: $(FUZZ_NAMES:%=$(BUILD)/tests/fuzz/fuzz_%)

# $(call build_fuzzers,NAMES)
build_fuzzers = $(MAKE) -s BUILD=$(BUILD)/fuzz CC=clang FUZZ_MAIN= LDFLAGS=-fsanitize=fuzzer \
	CFLAGS='-O1 -g1 $(SANITISERS) -fsanitize=fuzzer-no-link' \
	KERNEL_CFLAGS='-O0 -fno-sanitize=fuzzer-no-link,undefined' \
	$(1:%=$(BUILD)/fuzz/tests/fuzz/fuzz_%)

# $(call run_fuzzer,NAME,CORPUS,OPTIONS)
run_fuzzer = scratch=$$(mktemp -d) && trap 'rm -rf "$$scratch"' EXIT && cd "$$scratch" && \
	mkdir -p $(2) $(FUZZ_BUILD)/findings && VOXLEAK_HOME=$$scratch/home \
	$(FUZZ_BUILD)/tests/fuzz/fuzz_$(1) -timeout=20 -artifact_prefix=$(FUZZ_BUILD)/findings/$(1)- \
	$(3) $(addprefix -dict=,$(wildcard $(CURDIR)/tests/fuzz/$(1).dict)) \
	$(2) $(wildcard $(CURDIR)/tests/fuzz/seeds/$(1))

.PHONY: fuzz fuzzers $(FUZZ_NAMES:%=fuzz-%) $(FUZZ_NAMES:%=short-fuzz-%)
$(FUZZ_NAMES:%=fuzz-%): fuzz-%:
	+@$(call build_fuzzers,$*)
	@$(call run_fuzzer,$*,$(FUZZ_BUILD)/corpus/$*,-max_total_time=$(SECONDS) -print_final_stats=1)

fuzz: $(FUZZ_NAMES:%=short-fuzz-%)

fuzzers:
	+@$(call build_fuzzers,$(FUZZ_NAMES))

$(FUZZ_NAMES:%=short-fuzz-%): short-fuzz-%: fuzzers
	@$(call run_fuzzer,$*,corpus,-seed=1 -runs=20000 -max_total_time=8 -verbosity=0)
