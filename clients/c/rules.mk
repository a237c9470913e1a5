# The two shared libraries. Each exports only what its public header declares, and loads only the
# libraries that this needs.
SHARED_LIBRARIES := $(foreach name,roomd roomd-client,$(BUILD)/lib$(name).so.0 $(BUILD)/lib$(name).so)

$(BUILD)/libroomd.so.0: $(BUILD)/obj/core/roomd.o $(BUILD)/libcore.a
$(BUILD)/libroomd-client.so.0: $(call objects,clients/c) $(ARCHIVES)
$(BUILD)/%.so.0:
	$(LINK) -shared -Wl,-soname,$(@F) -Wl,--no-undefined

$(BUILD)/%.so: $(BUILD)/%.so.0
	ln -sf $(<F) $@

all: $(SHARED_LIBRARIES)

TEST_PACKAGES += locales
$(BUILD)/tests/tools/ask_client: $(call objects,clients/c)

TIDY_FLAGS += -idirafter core -idirafter clients/c

INSTALLED += $(call into,$(LIBDIR),$(SHARED_LIBRARIES))
INSTALLED += $(call into,$(INCLUDEDIR),core/roomd.h clients/c/roomd-client.h)
INSTALLED += core/roomd.pc.in:$(LIBDIR)/pkgconfig/roomd.pc
INSTALLED += clients/c/roomd-client.pc.in:$(LIBDIR)/pkgconfig/roomd-client.pc
INSTALLED += $(call into,$(DOCDIR)/examples,$(wildcard clients/examples/*.c clients/examples/*.py))
