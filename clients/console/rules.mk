# The web server behind roomctl console.
BUILD_PACKAGES += libqrencode-dev
TEST_PACKAGES += iproute2 openssl

$(BUILD)/roomd-console: $(call objects,clients/console) $(ARCHIVES)
	$(LINK) -lmicrohttpd -lgnutls -lqrencode

$(BUILD)/embedded/console.h: $(wildcard clients/console/page/*.*)
$(BUILD)/obj/clients/console/page.o generated-headers: $(BUILD)/embedded/console.h

$(BUILD)/tests/unit/test_history: $(patsubst %,$(BUILD)/obj/clients/console/%.o,history revisits)

all: $(BUILD)/roomd-console
INSTALLED += $(call into,$(BINDIR),$(BUILD)/roomd-console)
