# make            the program and the libraries, in build/
# make test       the tests; ONLY=WORD picks test files by name
# make demo       an audit from start to finish; CORPUS=DIR takes your own speech
# LIBRARIES=DIR   with any of these, takes the libraries from that prefix
# make install    into PREFIX, /usr/local by default
# The other targets are described in the *.mk files under tools/, tests/ and bench/.
BUILD = build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
OBJCOPY ?= objcopy
MAKEFLAGS += --no-print-directory

VERSION := $(shell sed -n 's/.*define VL_VERSION "\(.*\)"/\1/p' include/voxleak.h)
SONAME := libvoxleak.so.$(firstword $(subst ., ,$(VERSION)))
API := $(shell grep ^VL_API include/voxleak.h | grep -oP '\bvl_\w+(?=\x28)')

# Libraries in a prefix of their own, such as a conda environment. They come before the system's.
ifdef LIBRARIES
prefix := $(abspath $(wildcard $(LIBRARIES)))
$(if $(prefix),,$(error LIBRARIES=$(LIBRARIES) does not exist))
export PKG_CONFIG_PATH := $(prefix)/lib/pkgconfig$(PKG_CONFIG_PATH:%=:%)
override CPPFLAGS += -isystem $(prefix)/include
override LDFLAGS += -L$(prefix)/lib -Wl,-rpath,$(prefix)/lib
export CPPFLAGS
endif
pkg_config = $(shell PKG_CONFIG_PATH='$(PKG_CONFIG_PATH)' $(PKG_CONFIG) $(1))

# The public API needs the first set; converting, auditing and the commands need the rest too.
API_PACKAGES := sndfile fftw3 soxr jansson nettle
PACKAGES := $(API_PACKAGES) yaml-0.1 minizip zlib libutf8proc

PACKAGE_CFLAGS := $(call pkg_config,--cflags $(PACKAGES) 2>/dev/null)
# Where conda brings GNU libiconv, its header hides that of the C library.
ICONV := $(if $(LIBRARIES),$(if $(wildcard $(LIBRARIES)/include/iconv.h),-liconv))
LIBS = $(call pkg_config,--libs $(PACKAGES)) -lcsv -lm $(ICONV)

WARNINGS := -Wall -Wextra -Wshadow -Wmissing-prototypes -Wvla $(if $(WERROR),-Werror)
# The same bits everywhere: a multiply and an add are fused only where the source says so.
ARITHMETIC := -ffp-contract=off -fno-fast-math -fno-math-errno
ALL_CPPFLAGS = -D_GNU_SOURCE -I. -Iinclude $(PACKAGE_CFLAGS) $(CPPFLAGS)
ALL_CFLAGS = -std=c11 $(WARNINGS) -fopenmp -fPIC -fvisibility=hidden -ffunction-sections \
	-fdata-sections $(CFLAGS) $(ARITHMETIC)
LINK = $(CC) $(ALL_CFLAGS) -Wl,--gc-sections,--as-needed $(LDFLAGS)

# Each of these files is empty on another architecture, and runs only on a CPU that has its ISA.
MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null)
ifneq ($(filter x86_64%,$(MACHINE)),)
ISA_FLAGS_avx2 = -mavx2 -mfma
ISA_FLAGS_avxvnni = $(ISA_FLAGS_avx2) $(shell $(CC) -mavxvnni -E - </dev/null >/dev/null 2>&1 && echo -mavxvnni)
ISA_FLAGS_avx512 = -mavx512f -mavx512bw -mavx512dq -mfma
ISA_FLAGS_avx512vnni = $(ISA_FLAGS_avx512) -mavx512vnni
ISA_FLAGS_zen4 = $(ISA_FLAGS_avx512vnni)
else ifneq ($(filter aarch64%,$(MACHINE)),)
ISA_FLAGS_dotprod = -march=armv8.2-a+dotprod
endif

# The library, from the bottom up.
LAYERS := base nn weights models corpus metrics train results report audit
SOURCES := $(sort $(shell find */ -name '*.c' -not -path 'build*' -not -path 'tests/compat/*'))
objects_of = $(patsubst %.c,$(BUILD)/%.o,$(filter $(1:%=%/%),$(SOURCES)))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))

# A make run from a recipe takes all cores, unless the user has said how many.
ALL_CORES = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: all packages test test-programs clean
.SECONDARY:
.DELETE_ON_ERROR:
all: $(BUILD)/voxleak $(BUILD)/libvoxleak.a $(BUILD)/libvoxleak.so

packages:
	@$(PKG_CONFIG) --exists --print-errors $(PACKAGES) || \
		{ echo 'Run tools/setup to install what the build needs.' >&2; exit 1; }

$(BUILD)/%.o: %.c | packages
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(ISA_FLAGS_$(notdir $*)) -MMD -MP -c $< -o $@

# Sanitisers take minutes to compile the unrolled kernels, unless these get flags of their own.
$(BUILD)/nn/kernels/%.o: ALL_CFLAGS += $(KERNEL_CFLAGS)

$(BUILD)/internal.a: $(call objects_of,$(LAYERS))
	$(RM) $@ && $(AR) rcs $@ $^

$(BUILD)/voxleak: $(call objects_of,tools) $(BUILD)/internal.a
	$(LINK) $^ $(LIBS) -o $@

# Both libraries are this one object: the code that the API reaches, with every other name local.
$(BUILD)/libvoxleak.o: $(BUILD)/internal.a
	$(CC) -r -nostdlib -Wl,--gc-sections $(API:%=-u %) $< -o $@
	$(OBJCOPY) --wildcard --keep-global-symbol='vl_*' $@

$(BUILD)/libvoxleak.a: $(BUILD)/libvoxleak.o
	$(RM) $@ && $(AR) rcs $@ $<

$(BUILD)/libvoxleak.so: $(BUILD)/libvoxleak.o
	$(LINK) -shared -Wl,-soname,$(SONAME),--no-undefined $< \
		$(call pkg_config,--libs $(API_PACKAGES)) -lm -o $@
	ln -sf $(@F) $(@D)/$(SONAME)

$(BUILD)/tests/unit/test_%: $(BUILD)/tests/unit/test_%.o $(BUILD)/internal.a
	$(LINK) $^ $(LIBS) -lcmocka -o $@

test-programs: $(BUILD)/voxleak $(UNIT_TESTS)

# The second make sees the packages that were missing when this one started.
test:
	@tools/setup test
	@$(MAKE) -s $(ALL_CORES) test-programs
	@tests/run $(BUILD) $(ONLY)

clean:
	$(RM) -r $(BUILD)

include report/templates.mk $(wildcard bench/*.mk tests/*/*.mk tools/*/*.mk) python/python.mk
-include $(wildcard $(SOURCES:%.c=$(BUILD)/%.d))
