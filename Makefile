BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

PACKAGES := sndfile fftw3 soxr jansson yaml-0.1 minizip zlib nettle
# The same bits everywhere: a multiply and an add are fused only where the source says so.
ARITHMETIC := -ffp-contract=off -fno-fast-math -fno-math-errno
ALL_CPPFLAGS = -D_GNU_SOURCE -I. -Iinclude $(shell $(PKG_CONFIG) --cflags $(PACKAGES)) $(CPPFLAGS)
ALL_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wmissing-prototypes -Wvla -fopenmp -fPIC \
	-fvisibility=hidden $(CFLAGS) $(ARITHMETIC)
LIBS = $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lcsv -lm

LIBRARY_SOURCES := $(shell find nn weights models audit -name '*.c' | sort)
PROGRAM_SOURCES := $(wildcard tools/*.c tools/commands/*.c)
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=$(BUILD)/%.o)
PROGRAM_OBJECTS := $(PROGRAM_SOURCES:%.c=$(BUILD)/%.o)
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))

.PHONY: all test clean
.SECONDARY:
all: $(BUILD)/voxleak

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(ISA_FLAGS) -MMD -MP -c $< -o $@

# Each of these files is empty on another architecture, and runs only on a CPU that has its ISA.
ifneq ($(filter x86_64%,$(shell $(CC) -dumpmachine)),)
$(BUILD)/nn/kernels/avx2.o: ISA_FLAGS = -mavx2 -mfma
$(BUILD)/nn/kernels/avx512.o: ISA_FLAGS = -mavx512f -mavx512bw -mavx512dq -mavx512vnni -mfma
endif

$(BUILD)/internal.a: $(LIBRARY_OBJECTS)
	$(RM) $@ && $(AR) rcs $@ $^

$(BUILD)/voxleak: $(PROGRAM_OBJECTS) $(BUILD)/internal.a
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) $^ $(LIBS) -o $@

$(BUILD)/tests/unit/test_%: $(BUILD)/tests/unit/test_%.o $(BUILD)/internal.a
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) $^ $(LIBS) -lcmocka -o $@

test: $(BUILD)/voxleak $(UNIT_TESTS)
	@tests/run $(BUILD) $(ONLY)

clean:
	$(RM) -r $(BUILD)

-include $(wildcard bench/*.mk tests/*/*.mk tools/*/*.mk)
-include $(shell find $(BUILD) -name '*.d' 2>/dev/null)
