# make bench, or make bench ONLY='frame live' for some of the modules in tests/bench.
bench:
	@scripts/need-packages $(BUILD_PACKAGES) $(TEST_PACKAGES)
	@$(MAKE) -s -j$$(nproc) test-programs
	@ROOMD_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests $(PYTHON) tests/bench/harness.py $(ONLY)

.PHONY: bench
