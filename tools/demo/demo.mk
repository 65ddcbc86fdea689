.PHONY: demo
demo:
	@tools/setup demo
	@$(MAKE) -s $(ALL_CORES) $(BUILD)/voxleak
	@PATH='$(abspath $(BUILD))':$$PATH tools/demo/run $(BUILD)/demo "$$CORPUS"
