# make wheel         build/wheel/voxleak-*.whl, which carries its libraries and needs no compiler
# make test-python   installs that wheel, and the repository by its URL, and tests both
WHEEL_TOOLS = $(THIRD_PARTY)/wheel-tools

# What build_hook.py packs.
.PHONY: python-files wheel test-python
python-files: $(BUILD)/python/voxleak $(BUILD)/python/libvoxleak.so

$(BUILD)/python/%: $(BUILD)/%
	@mkdir -p $(@D)
	$(OBJCOPY) --strip-unneeded $< $@

$(WHEEL_TOOLS)/ready: python/requirements.txt
	@tools/setup wheel
	python3 -m venv '$(@D)'
	'$(@D)/bin/pip' install --quiet --requirement $<
	@touch '$@'

# auditwheel copies the libraries in under names of their own, so they clash with no other package's.
wheel: $(WHEEL_TOOLS)/ready
	@$(RM) -r $(BUILD)/wheel
	VOXLEAK_BUILD='$(BUILD)' '$(WHEEL_TOOLS)/bin/hatchling' build --target wheel --directory $(BUILD)/wheel/plain
	PATH='$(WHEEL_TOOLS)/bin':$$PATH auditwheel repair --wheel-dir $(BUILD)/wheel $(BUILD)/wheel/plain/*.whl
	@$(RM) -r $(BUILD)/wheel/plain

test-python: wheel
	@tools/setup test
	@tests/run $(BUILD) '$(ONLY)' python
