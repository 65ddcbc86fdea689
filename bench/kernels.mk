# make bench-kernels      the matrix product in each precision, against the measured peak
# make bench-functions    the errors of exp, log, tanh and GELU over all floats
.PHONY: bench-kernels bench-functions
bench-kernels bench-functions: bench-%: $(BUILD)/bench/%
	@$<

$(addprefix $(BUILD)/bench/,kernels functions): %: %.o $(BUILD)/internal.a
	$(LINK) $^ $(LIBS) -o $@
