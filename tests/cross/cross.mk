# make test-cpus   the kernel and gradient tests and `voxleak selftest` on other CPUs, from an x86-64 Debian
# Each run checks every ISA that it has against the same golden hashes.
#   test-cpu-native    this CPU
#   test-cpu-nehalem   x86-64 without AVX or FMA, under qemu
#   test-cpu-neon      64-bit Arm, with and without its dot product, under qemu
#   test-cpu-avx512    AVX-512, its VNNI and AVX-VNNI, as SIMDe spells them in AVX2
# CC=clang BUILD=build/clang does the same with the other compiler.
CPU_PROGRAMS = $(addprefix $(1)/,voxleak tests/unit/test_kernels tests/unit/test_gradients)

# $(call check_cpu,BUILD,EMULATOR,ISAs that must be among those checked)
check_cpu = export OMP_WAIT_POLICY=passive && $(2) $(1)/tests/unit/test_kernels && \
	(cd $(1) && FIXTURES=$(CURDIR)/tests/fixtures VOXLEAK_HOME=home $(2) ./tests/unit/test_gradients) && \
	$(2) $(1)/voxleak selftest >$(1)/$@.log; status=$$?; cat $(1)/$@.log; \
	[ $$status = 0 ] && $(foreach isa,$(3),grep -qw $(isa) $(1)/$@.log &&) true

SYSROOT = $(THIRD_PARTY)/arm64/root
ARM_CC = $(if $(findstring clang,$(CC)),$(CC) --target=aarch64-linux-gnu,aarch64-linux-gnu-gcc)
ARM_LIBRARIES = $(addprefix $(SYSROOT)/,lib/aarch64-linux-gnu usr/lib/aarch64-linux-gnu) \
	$(wildcard $(SYSROOT)/usr/lib/llvm-*/lib)

.PHONY: test-cpus test-cpu-native test-cpu-nehalem test-cpu-neon test-cpu-avx512 arm-sysroot
test-cpus: test-cpu-native test-cpu-nehalem test-cpu-neon test-cpu-avx512

test-cpu-native: $(call CPU_PROGRAMS,$(BUILD))
	@$(call check_cpu,$(BUILD),,portable)

test-cpu-nehalem: $(call CPU_PROGRAMS,$(BUILD))
	@$(call check_cpu,$(BUILD),qemu-x86_64 -cpu Nehalem,portable)

arm-sysroot:
	@tools/setup cross
	@tests/cross/sysroot '$(THIRD_PARTY)/arm64'

test-cpu-neon: arm-sysroot
	@PKG_CONFIG_LIBDIR=$(SYSROOT)/usr/lib/aarch64-linux-gnu/pkgconfig \
		PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) $(MAKE) -s $(call CPU_PROGRAMS,$(BUILD)/arm64) \
		BUILD=$(BUILD)/arm64 CC='$(ARM_CC) --sysroot=$(SYSROOT)' \
		LDFLAGS="$$(printf -- '-L%s ' $(ARM_LIBRARIES))"
	@$(call check_cpu,$(BUILD)/arm64,qemu-aarch64 -L $(SYSROOT),neon dotprod)

# These objects come before the archive, and so take the place of its own.
EMULATED := avx512 avx512vnni zen4 avxvnni
SIMDE_OBJECTS := $(patsubst %,$(BUILD)/simde/%.o,$(EMULATED) kernels)
$(EMULATED:%=$(BUILD)/simde/%.o): SIMDE_FLAGS = -mavx2 -mfma -Wno-psabi -Og -g0 # -O2 takes minutes
$(SIMDE_OBJECTS): $(BUILD)/simde/%.o: nn/kernels/%.c $(BUILD)/nn/kernels/%.o
	@mkdir -p $(@D)/tests/unit
	$(CC) $(ALL_CPPFLAGS) -DVL_SIMDE $(ALL_CFLAGS) $(SIMDE_FLAGS) -c $< -o $@

$(BUILD)/simde/voxleak: $(call objects_of,tools)
$(BUILD)/simde/tests/unit/test_kernels: $(BUILD)/tests/unit/test_kernels.o
$(BUILD)/simde/tests/unit/test_gradients: $(BUILD)/tests/unit/test_gradients.o
$(call CPU_PROGRAMS,$(BUILD)/simde): $(SIMDE_OBJECTS) $(BUILD)/internal.a
	$(LINK) $(filter %.o,$^) $(filter %.a,$^) $(LIBS) -lcmocka -o $@

test-cpu-avx512: $(call CPU_PROGRAMS,$(BUILD)/simde)
	@$(call check_cpu,$(BUILD)/simde,,$(EMULATED))
