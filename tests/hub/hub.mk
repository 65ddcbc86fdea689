$(BUILD)/tests/hub/hub: $(BUILD)/tests/hub/hub.o $(BUILD)/internal.a
	$(LINK) $^ -o $@

test-programs: $(BUILD)/tests/hub/hub
