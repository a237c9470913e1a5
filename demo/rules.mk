demo:
	@scripts/need-packages $(BUILD_PACKAGES)
	@echo "Building..."
	@$(MAKE) -s -j$$(nproc) $(BUILD)/roomd $(BUILD)/roomctl
	@demo/run $(BUILD)

.PHONY: demo
