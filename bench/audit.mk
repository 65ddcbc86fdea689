#   make bench-audit   the time and memory of an audit of the accent paper's size
.PHONY: bench-audit
bench-audit: $(BUILD)/voxleak
	bench/audit $<
