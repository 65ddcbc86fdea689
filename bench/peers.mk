# make bench-peers    voxleak against PyTorch, ONNX Runtime and OpenVINO; see docs/performance.md
# MODELS="e-vpc asr" picks the models, and WEIGHTS=DIR holds published ones, as for check-real.
# PEER_OPTIONS="--row long --rounds 9" measures one row again.
# SPEECH=DIR, 10 minutes of it at 16 kHz, calibrates the peers and gives each runtime's distance from fp32.
# The peers and their exported models take about 35 GB in REFERENCE_SCRATCH, if there is that much.
.PHONY: bench-peers
bench-peers: all
	@tools/setup bench
	@$(if $(REFERENCE_READY),$(MAKE) -s $(REFERENCE_READY) && \
		$(REFERENCE_PYTHON) -m pip install --quiet --requirement bench/peers/requirements.txt)
	@$(REFERENCE_PYTHON) bench/peers/run.py $(REFERENCE_OPTIONS) $(if $(SPEECH),--speech '$(SPEECH)') \
		$(PEER_OPTIONS)
