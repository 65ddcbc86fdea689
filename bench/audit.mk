#   make bench-audit   the time and memory of an audit of the accent paper's size
#   make bench-lineup  how they grow with the number of speakers
.PHONY: bench-audit bench-lineup
bench-audit: $(BUILD)/voxleak
	bench/audit $<

bench-lineup: $(BUILD)/voxleak
	bench/lineup $<
