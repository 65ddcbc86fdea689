# make test-real DATA=DIR HUB=DIR   checks on real speech and trained weights that need no PyTorch
# DATA holds the corpora, and HUB the published files as OWNER/NAME/resolve/main/FILE. The tests
# find the converted models in $MODELS.
REAL_MODELS := $(BUILD)/real/ecapa-voxceleb.safetensors $(BUILD)/real/asr.safetensors
$(BUILD)/real/ecapa-voxceleb.safetensors: REPOSITORY = speechbrain/spkrec-ecapa-voxceleb
$(BUILD)/real/asr.safetensors: REPOSITORY = facebook/wav2vec2-base-960h

$(REAL_MODELS): $(BUILD)/real/%.safetensors: $(BUILD)/voxleak
	$(if $(and $(DATA),$(HUB)),,$(error give DATA=DIR and HUB=DIR))
	$< convert --quiet '$(HUB)/$(REPOSITORY)/resolve/main' --as $* -o $@

.PHONY: test-real
test-real: $(REAL_MODELS)
	@DATA='$(abspath $(DATA))' HUB='$(abspath $(HUB))' MODELS='$(abspath $(BUILD)/real)' \
		tests/run $(BUILD) '$(ONLY)' real
