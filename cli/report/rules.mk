# libresolv, a part of the C library, has the base64 encoder for the report's thumbnails.
LIBRARIES += -lresolv

$(BUILD)/obj/cli/report/page.o: cli/report/style.css
