# make test-compat   today's build against each release in tests/compat/releases
.PHONY: test-compat
test-compat:
	@tools/setup test
	@$(MAKE) -s $(ALL_CORES) all
	@CC='$(CC)' tests/run $(BUILD) '$(ONLY)' compat
