#   make simulate     the coverage of the intervals and the error rates of the verdicts and the gap test
#   make bench-eval   the time and memory that `voxleak eval` takes on 1 and 10 million trials
.PHONY: simulate bench-eval

$(BUILD)/bench/simulate: $(BUILD)/bench/simulate.o $(BUILD)/internal.a
	$(LINK) $^ $(LIBS) -o $@

simulate: $(BUILD)/bench/simulate
	$<

bench-eval: $(BUILD)/voxleak
	bench/eval $<
