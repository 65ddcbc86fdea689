# make test-libraries   builds and tests against the oldest and the newest libraries, from conda-forge
# WORDS picks the test files, by default those that lean on a library; WORDS="''" takes all of them.
WORDS = audio tensor_files embeddings tables parity convert settings anonymise audit_folder

# Ubuntu 22.04's versions or the nearest, and an early minizip-ng 4.
oldest_libraries := libsndfile=1.0.31 jansson=2.14 nettle=3.6 minizip=4.0.1 fftw=3.3.8 \
	libutf8proc=2.7 yaml=0.2.2 soxr=0.1.3 zlib
newest_libraries := libsndfile=1.2.2 jansson=2.15 nettle=3.10 minizip=4.2 fftw=3.3.11 \
	libutf8proc=2.11 yaml=0.2.5 soxr=0.1.3 zlib cmocka=2.0

.PHONY: test-libraries
test-libraries:
	@tools/setup test
	@$(MAKE) -s $(ALL_CORES) test-libraries-oldest
	@$(MAKE) -s $(ALL_CORES) test-libraries-newest

test-libraries-%:
	@tests/libraries/fetch '$(THIRD_PARTY)/$*' $($*_libraries)
	@$(MAKE) -s BUILD=$(BUILD)/$* LIBRARIES='$(THIRD_PARTY)/$*' \
		CPPFLAGS=-Wno-deprecated-declarations all test-programs
	@tests/run $(BUILD)/$* '' libraries
	@for word in $(WORDS); do tests/run $(BUILD)/$* $$word || exit; done
