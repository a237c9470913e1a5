TEST_PACKAGES += libcmocka-dev libvlfeat-dev ffmpeg python3-pytest python3-zmq python3-numpy \
    python3-pil python3-jsonschema libsimde-dev time

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
# Programs that the Python tests drive.
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))

$(BUILD)/libsupport.a: $(call objects,tests/support)

$(UNIT_TESTS) $(TEST_TOOLS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/libsupport.a $(ARCHIVES)
	@mkdir -p $(@D)
	$(LINK) -lcmocka -lvl

test-programs: all $(UNIT_TESTS) $(TEST_TOOLS)

unit-test: $(UNIT_TESTS)
	@set -e; for program in $^; do echo $$program; $$program; done

system-test: test-programs
	ROOMD_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q tests/system

test:
	@scripts/need-packages $(BUILD_PACKAGES) $(TEST_PACKAGES)
	@$(MAKE) -s -j$$(nproc) test-programs
	@$(MAKE) -s unit-test system-test

.PHONY: test test-programs unit-test system-test

# SIMDe passes emulated AVX-512 vectors by value.
$(BUILD)/obj/tests/unit/test_kernels.o: PROJECT_CFLAGS += -Wno-psabi
