# libresolv, a part of the C library, has the base64 encoder for the report's thumbnails.
LIBRARIES += -lresolv

# $(BUILD)/embedded/NAME.h holds the files that are its prerequisites.
$(BUILD)/embedded/%.h: scripts/embed
	@mkdir -p $(@D)
	$< $(filter-out $<,$^) >$@

$(BUILD)/embedded/report.h: cli/report/style.css
$(BUILD)/obj/cli/report/page.o generated-headers: $(BUILD)/embedded/report.h
