#   make metrics-fixtures   regenerates tests/fixtures/metrics, in reference.mk's Python environment
.PHONY: metrics-fixtures
fixtures: metrics-fixtures
metrics-fixtures: $(REFERENCE_READY)
	$(REFERENCE_PYTHON) -m pip install --quiet scikit-learn==1.9.1 jiwer==4.0.0 \
		pyannote.metrics==4.3.0 importlib-resources
	$(REFERENCE_PYTHON) -m pip install --quiet --no-deps bt4vt==1.0.1 llreval==0.0.3
	$(REFERENCE_PYTHON) tests/reference/metrics.py tests/fixtures/metrics

#   make manifest-fixtures  regenerates tests/fixtures/manifests likewise
.PHONY: manifest-fixtures
fixtures: manifest-fixtures
manifest-fixtures: $(REFERENCE_READY)
	$(REFERENCE_PYTHON) -m pip install --quiet lhotse==1.33.0
	$(REFERENCE_PYTHON) -m pip install --quiet --no-deps nemo_toolkit==3.0.0
	$(REFERENCE_PYTHON) tests/reference/manifests.py tests/fixtures/manifests
