# make bench-kernels    the matrix product in each precision, against the measured peak
.PHONY: bench-kernels
bench-kernels: $(BUILD)/bench/kernels
	$<

$(BUILD)/bench/kernels: $(BUILD)/bench/kernels.o $(BUILD)/internal.a
	$(LINK) $^ $(LIBS) -o $@
