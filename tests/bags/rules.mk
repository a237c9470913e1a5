# The first python3 in PATH must have rosbags.
bag-test:
	@scripts/need-packages $(BUILD_PACKAGES) $(TEST_PACKAGES)
	@$(MAKE) -s -j$$(nproc) all
	ROOMD_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q -rs tests/bags

.PHONY: bag-test
