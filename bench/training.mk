# make bench-training    a training step against PyTorch's, at both widths; see docs/training.md
# TRAINING_OPTIONS="--crops 32 --rounds 9" changes the sizes. Both sides get the tuned allocator.
TUNED_ALLOCATOR := glibc.malloc.hugetlb=1:glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=8000000000

.PHONY: bench-training
bench-training: $(BUILD)/bench/training/step
	@$(if $(REFERENCE_READY),$(MAKE) -s $(REFERENCE_READY))
	@GLIBC_TUNABLES=$(TUNED_ALLOCATOR) $(REFERENCE_PYTHON) bench/training/steps.py $< $(TRAINING_OPTIONS)

$(BUILD)/bench/training/step: %: %.o $(BUILD)/internal.a
	$(LINK) $^ $(LIBS) -o $@
