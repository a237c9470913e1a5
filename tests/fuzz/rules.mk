# Fuzzing with libFuzzer, ASan and UBSan. Each fuzz_NAME.c is a target, with seeds in seeds.py.
#   make fuzz                          a quick seeded run of every target
#   make fuzz FUZZ_SECONDS=600         that long for each, from what earlier long runs found
#   make fuzz FUZZ_TARGETS='y4m tour'  only these
# A failing input is saved in build/fuzz/findings. Give it to build/fuzz/fuzz_NAME to see it again.
FUZZ_TARGETS ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_FLAGS := -O1 -gline-tables-only -fsanitize=fuzzer-no-link,address,undefined \
    -fno-sanitize-recover=all -fsanitize-coverage-ignorelist=tests/fuzz/unguided.txt

$(BUILD)/fuzz_%: $(BUILD)/obj/tests/fuzz/fuzz_%.o $(BUILD)/libsupport.a $(ARCHIVES)
	$(LINK) -lcmocka -fsanitize=fuzzer

fuzz:
	@scripts/need-packages $(BUILD_PACKAGES) clang libclang-rt-dev libcmocka-dev python3-pil
	@$(MAKE) -s -j$$(nproc) $(BUILD)/roomctl
	@$(MAKE) -s -j$$(nproc) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(FUZZ_FLAGS)' \
	    $(FUZZ_TARGETS:%=$(BUILD)/fuzz/fuzz_%)
	@$(PYTHON) tests/fuzz/seeds.py $(BUILD)/fuzz/seeds $(BUILD)/roomctl
	@FUZZ_SECONDS=$(FUZZ_SECONDS) tests/fuzz/run $(BUILD)/fuzz $(FUZZ_TARGETS)

.PHONY: fuzz
