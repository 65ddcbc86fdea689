# make test-browser   the report as Chromium lays it out, on a screen and on paper
.PHONY: test-browser
test-browser:
	@tools/setup test browser
	@$(MAKE) -s $(ALL_CORES) $(BUILD)/voxleak
	@tests/run $(BUILD) '$(ONLY)' browser
