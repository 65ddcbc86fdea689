# make test-installed   make install, make deb and the library, as a user meets them
# make test-static      the static program, alone in a chroot
.PHONY: test-installed test-static
test-installed:
	@tools/setup test installed
	@$(MAKE) -s $(ALL_CORES) all $(BUILD)/voxleak.1
	@tests/run $(BUILD) '$(ONLY)' installed

test-static: static
	@tools/setup test
	@tests/run $(BUILD)/static '$(ONLY)' static
