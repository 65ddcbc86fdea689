# make bench-whisper WHISPER=DIR WHISPER_CPP=DIR CLIPS="FILE..."   against whisper.cpp and faster-whisper
# WHISPER holds a published model, and WHISPER_CPP the programs of conda-forge's whisper.cpp.
# With WHISPER given, make bench-peers begins with it.
.PHONY: bench-whisper
bench-peers: $(if $(WHISPER),bench-whisper)
bench-whisper: all
	@$(if $(REFERENCE_READY),$(MAKE) -s $(REFERENCE_READY) && \
		$(REFERENCE_PYTHON) -m pip install --quiet --requirement bench/whisper/requirements.txt)
	@$(REFERENCE_PYTHON) bench/whisper/turns.py $(BUILD)/voxleak '$(WHISPER)' '$(WHISPER_CPP)' $(CLIPS)
