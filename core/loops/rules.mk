# Prints the weights for core/loops/nearness.c. EgoCart's tour 6 is left out, to test them on.
NEARNESS_TOURS ?= $(patsubst %,../shared/data/egocart/tour%.csv,4 0 1)

fit-nearness: $(BUILD)/tests/tools/fit_nearness
	$< $(NEARNESS_TOURS)

.PHONY: fit-nearness
