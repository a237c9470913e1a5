data-test:
	@scripts/need-packages $(BUILD_PACKAGES) $(TEST_PACKAGES)
	@$(MAKE) -s -j$$(nproc) test-programs
	ROOMD_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q -rs tests/data

.PHONY: data-test
