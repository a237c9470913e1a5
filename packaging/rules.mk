# make install and make uninstall, under $(DESTDIR)$(PREFIX).
#
# Any rules.mk adds files with one line, which serves both targets:
#     INSTALLED += $(call into,$(BINDIR),$(BUILD)/roomd $(BUILD)/roomctl)
#     INSTALLED += clients/ros1/node.py:$(BINDIR)/roomd-ros1
# Sources are built first. packaging/install-files says how each kind of file is copied.

BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
DOCDIR ?= $(DATADIR)/doc/roomd
MANDIR ?= $(DATADIR)/man
SYSCONFDIR ?= $(if $(filter /usr /usr/local,$(PREFIX:/=)),,$(PREFIX))/etc
UNITDIR ?= $(PREFIX)/lib/systemd/system
UDEVDIR ?= $(PREFIX)/lib/udev/rules.d
SYSUSERSDIR ?= $(PREFIX)/lib/sysusers.d

into = $(foreach source,$2,$(source):$1/$(notdir $(source)))

INSTALLED += $(call into,$(BINDIR),$(BUILD)/roomd $(BUILD)/roomctl)
INSTALLED += $(call into,$(SYSCONFDIR)/roomd,config/roomd.conf)
INSTALLED += $(call into,$(UNITDIR),$(wildcard systemd/*.service))
INSTALLED += $(call into,$(UDEVDIR),$(wildcard systemd/*.rules))
INSTALLED += $(addsuffix :$(SYSUSERSDIR)/roomd.conf,$(wildcard systemd/*sysusers*))
INSTALLED += $(call into,$(DOCDIR),README.md CHANGELOG.md)

INSTALL_FILES = $(foreach name,DESTDIR PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR SYSCONFDIR VERSION,\
    $(name)='$($(name))') packaging/install-files

# In a make of its own, since rules.mk files read after this one still add to INSTALLED.
installable:
	@$(MAKE) -s $(foreach pair,$(INSTALLED),$(firstword $(subst :, ,$(pair))))

install: installable
	@$(INSTALL_FILES) install $(INSTALLED)

uninstall:
	@$(INSTALL_FILES) uninstall $(INSTALLED)

.PHONY: installable install uninstall
