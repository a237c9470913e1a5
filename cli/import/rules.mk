# roomctl carries the bag reader's Python inside it, so there is nothing to install or to find.
$(BUILD)/embedded/bag_reader.h: $(wildcard cli/import/*.py)
$(BUILD)/obj/cli/import/bag_reader.o generated-headers: $(BUILD)/embedded/bag_reader.h
