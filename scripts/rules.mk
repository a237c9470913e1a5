# make demo is here; make lint and the targets that install have a file each.
include scripts/install.mk scripts/lint.mk

demo:
	@scripts/need-packages $(BUILD_PACKAGES)
	@echo "Building..."
	@$(MAKE) -s -j$$(nproc) $(BUILD)/roomd $(BUILD)/roomctl
	@scripts/demo $(BUILD)

.PHONY: demo
