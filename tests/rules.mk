TEST_PACKAGES += libcmocka-dev libvlfeat-dev ffmpeg python3-pytest python3-zmq python3-numpy \
    python3-pytest-xdist python3-pil python3-jsonschema libsimde-dev time

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
SYSTEM_TESTS := $(wildcard tests/system/test_*.py)
# Programs that the Python tests drive.
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))

$(BUILD)/libsupport.a: $(call objects,tests/support)

$(UNIT_TESTS) $(TEST_TOOLS): $(BUILD)/%: $(BUILD)/obj/%.o $(BUILD)/libsupport.a $(ARCHIVES)
	@mkdir -p $(@D)
	$(LINK) -lcmocka -lvl

test-programs: all $(UNIT_TESTS) $(TEST_TOOLS)

unit-test: $(UNIT_TESTS)
	@set -e; for program in $^; do echo $$program; $$program; done

# Many tests mostly wait for a daemon, so three files run at a time even on two cores.
system-test: test-programs
	ROOMD_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q -n 3 --dist loadfile $(SYSTEM_TESTS)

test:
	@scripts/need-packages $(BUILD_PACKAGES) $(TEST_PACKAGES)
	@$(MAKE) -s -j$$(nproc) test-programs
	@$(MAKE) -s unit-test system-test

.PHONY: test test-programs unit-test system-test sanitizer-test

# SIMDe passes emulated AVX-512 vectors by value, and lets their sums wrap.
$(BUILD)/obj/tests/unit/test_kernels.o: PROJECT_CFLAGS += -Wno-psabi -fwrapv

# Sanitized code is many times slower, so the tests that mostly train are left to the unit tests.
ADDRESS_TESTS := $(filter-out %/test_recognition.py %/test_clients.py %/test_localisation.py,$(SYSTEM_TESTS))
THREAD_TESTS := $(patsubst %,tests/system/test_%.py,daemon control hints teaching)
comma := ,
sanitized = $(MAKE) -s BUILD=$(BUILD)/$1 CFLAGS='-O2 -g1 -fsanitize=$2 -fno-sanitize-recover=all'

sanitizer-test: export TSAN_OPTIONS := suppressions=$(CURDIR)/tests/support/tsan.supp atexit_sleep_ms=0
sanitizer-test:
	@scripts/need-packages $(BUILD_PACKAGES) $(TEST_PACKAGES)
	@$(call sanitized,asan,address$(comma)undefined) -j$$(nproc) test-programs
	@$(call sanitized,asan,address$(comma)undefined) unit-test system-test SYSTEM_TESTS='$(ADDRESS_TESTS)'
	@$(call sanitized,tsan,thread) -j$$(nproc) test-programs
	@$(call sanitized,tsan,thread) system-test SYSTEM_TESTS='$(THREAD_TESTS)'

# Under TSan the arithmetic on one thread's own arrays would take ten times as long as all the rest.
ifneq ($(filter -fsanitize=thread,$(CFLAGS)),)
ARITHMETIC := $(call objects,$(addprefix core/,kernels features learn sim rooms keypoints matching)) \
    $(BUILD)/obj/core/train/augmentation.o
$(ARITHMETIC): override CFLAGS += -fno-sanitize=thread -O3
endif
