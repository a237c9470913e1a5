# make arm64-test: cross-builds into $(BUILD)/arm64, and runs it under qemu-user.
ARM64_SYSROOT ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/roomd/arm64
ARM64_PROGRAMS = roomd roomctl $(basename $(wildcard tests/unit/test_*kernels*.c))

arm64-sysroot:
	tests/rigs/arm64-sysroot $(ARM64_SYSROOT) $(filter lib%-dev,$(BUILD_PACKAGES) $(TEST_PACKAGES))

arm64-programs: arm64-sysroot
	@$(MAKE) -s CC=$(ARM64_SYSROOT)/cc BUILD=$(BUILD)/arm64 $(ARM64_PROGRAMS:%=$(BUILD)/arm64/%)

arm64-test: all arm64-programs
	ROOMD_BUILD=$(abspath $(BUILD)) ROOMD_ARM64=$(abspath $(BUILD))/arm64 \
	    ROOMD_SYSROOT=$(ARM64_SYSROOT) $(PYTHON) -m pytest -q tests/arm64

# The linter cannot read the NEON kernels as x86-64 code.
arm64-lint: arm64-sysroot
	@$(MAKE) -s lint-tidy CC=$(ARM64_SYSROOT)/cc LINT_FILES="$(call tracked,'*_neon.c' '*_dotprod.c')" \
	    TIDY_FLAGS='--target=aarch64-linux-gnu --sysroot=$(ARM64_SYSROOT)'

.PHONY: arm64-lint arm64-sysroot arm64-programs arm64-test
