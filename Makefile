BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

PACKAGES := sndfile fftw3 soxr jansson yaml-0.1 minizip zlib nettle
# The same bits everywhere: a multiply and an add are fused only where the source says so.
ARITHMETIC := -ffp-contract=off -fno-fast-math -fno-math-errno
ALL_CPPFLAGS = -D_GNU_SOURCE -I. -Iinclude $(shell $(PKG_CONFIG) --cflags $(PACKAGES)) $(CPPFLAGS)
ALL_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wmissing-prototypes -Wvla -fopenmp -fPIC \
	-fvisibility=hidden $(CFLAGS) $(ARITHMETIC)
LINK = $(CC) $(ALL_CFLAGS) $(LDFLAGS)
LIBS = $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lcsv -lm

LIBRARY_SOURCES := $(shell find nn weights models audit -name '*.c' | sort)
PROGRAM_SOURCES := $(wildcard tools/*.c tools/commands/*.c)
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(BUILD)/%.o)
PROGRAM_OBJECTS := $(PROGRAM_SOURCES:%.c=$(BUILD)/%.o)
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))

MAKEFLAGS += --no-print-directory
.PHONY: all test test-programs clean
.SECONDARY:
all: $(BUILD)/voxleak

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(ISA_FLAGS_$(notdir $*)) -MMD -MP -c $< -o $@

# Each of these files is empty on another architecture, and runs only on a CPU that has its ISA.
ifneq ($(filter x86_64%,$(shell $(CC) -dumpmachine)),)
ISA_FLAGS_avx2 = -mavx2 -mfma
ISA_FLAGS_avx512 = -mavx512f -mavx512bw -mavx512dq -mavx512vnni -mfma
endif

$(BUILD)/internal.a: $(LIBRARY_OBJECTS)
	$(RM) $@ && $(AR) rcs $@ $^

$(BUILD)/voxleak: $(PROGRAM_OBJECTS) $(BUILD)/internal.a
	$(LINK) $^ $(LIBS) -o $@

$(BUILD)/tests/unit/test_%: $(BUILD)/tests/unit/test_%.o $(BUILD)/internal.a
	$(LINK) $^ $(LIBS) -lcmocka -o $@

test-programs: $(BUILD)/voxleak $(UNIT_TESTS)

test: test-programs
	@tests/run $(BUILD) $(ONLY)

clean:
	$(RM) -r $(BUILD)

-include $(wildcard bench/*.mk tests/*/*.mk tools/*/*.mk)
-include $(wildcard $(patsubst %.c,$(BUILD)/%.d,$(shell find nn weights models audit tools tests bench -name '*.c' 2>/dev/null)))
