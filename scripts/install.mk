# make install and make uninstall, under $(DESTDIR)$(PREFIX), and make deb.
#
# Any rules.mk adds files with one line, which serves both targets:
#     INSTALLED += $(call into,$(BINDIR),$(BUILD)/roomd $(BUILD)/roomctl)
#     INSTALLED += core/roomd.pc.in:$(LIBDIR)/pkgconfig/roomd.pc
# Sources are built first. scripts/install-files says how each kind of file is copied.

BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
DOCDIR ?= $(DATADIR)/doc/roomd
MANDIR ?= $(DATADIR)/man
SYSCONFDIR ?= $(if $(filter /usr /usr/local,$(PREFIX:/=)),,$(PREFIX))/etc
UNITDIR ?= $(PREFIX)/lib/systemd/system
SYSUSERSDIR ?= $(PREFIX)/lib/sysusers.d

into = $(foreach source,$2,$(source):$1/$(notdir $(source)))

INSTALLED += $(call into,$(BINDIR),$(BUILD)/roomd $(BUILD)/roomctl)
INSTALLED += $(call into,$(SYSCONFDIR)/roomd,config/roomd.conf)
INSTALLED += $(call into,$(UNITDIR),$(wildcard systemd/*.service))
INSTALLED += systemd/roomd.sysusers:$(SYSUSERSDIR)/roomd.conf
INSTALLED += $(call into,$(DOCDIR),$(wildcard *.md))
INSTALLED += $(foreach file,$(wildcard docs/*.* docs/*/*.*),$(file):$(DOCDIR)/$(file))
INSTALLED += $(foreach program,roomctl roomd roomd-ros2,\
    scripts/completion.bash:$(DATADIR)/bash-completion/completions/$(program))

# Manual pages are made from --help, which a cross-built program cannot print.
MANUALS := $(patsubst %,$(BUILD)/man/%.1,roomd roomctl $(COMMANDS:%=roomctl-%) roomd-console \
    roomd-ros1 $(if $(HAS_CYCLONE),roomd-ros2))
INSTALLED += $(if $(filter $(shell uname -m)-%,$(MACHINE)),$(call into,$(MANDIR)/man1,$(MANUALS)))
INSTALLED += $(call into,$(MANDIR)/man5,$(BUILD)/man/roomd.conf.5)

SUMMARY_roomd := tell a mobile robot its room and its pose
SUMMARY_roomctl := train room models and talk to roomd
SUMMARY_roomd-ros1 := bridge between roomd and ROS 1
SUMMARY_roomd-ros2 := bridge between roomd and ROS 2
SUMMARY_roomd.conf := settings of roomd
# $(call manual,SUMMARY) is a filter that writes the target.
manual = (mkdir -p $(@D) && awk -f scripts/manual.awk -v page=$(basename $(@F)) \
    -v section=$(subst .,,$(suffix $@)) -v version=$(VERSION) -v summary="$1" >$@)

$(BUILD)/man/%.1: $(BUILD)/% scripts/manual.awk
	$< --help | $(call manual,$(SUMMARY_$*))

$(BUILD)/man/roomctl-%.1: $(BUILD)/roomctl $(BUILD)/roomd-console scripts/manual.awk
	$< $* --help | $(call manual,$$($< --help | sed -n 's/^  $*  *//p'))

$(BUILD)/man/roomd-console.1: $(BUILD)/man/roomctl-console.1
	ln -sf $(<F) $@

# The node's own --help needs ROS.
$(BUILD)/man/roomd-ros1.1: scripts/roomd-ros1.txt scripts/manual.awk
	$(call manual,$(SUMMARY_roomd-ros1)) <$<

$(BUILD)/man/roomd.conf.5: config/roomd.conf scripts/manual.awk
	$(call manual,$(SUMMARY_roomd.conf)) <$<

INSTALL_FILES = $(foreach name,DESTDIR PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR SYSCONFDIR VERSION,\
    $(name)='$($(name))') scripts/install-files

# In a make of its own, since rules.mk files read after this one still add to INSTALLED.
installable:
	@$(MAKE) -s $(foreach pair,$(INSTALLED),$(firstword $(subst :, ,$(pair))))

# make splits at spaces, so "/opt/my robot" would name /opt/my. Not every shell expands ~ after =.
INSTALL_FOLDERS := PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR DOCDIR MANDIR SYSCONFDIR UNITDIR SYSUSERSDIR
is_unusable = $(or $(word 2,$1x),$(filter-out /%,$1),$(strip \
    $(foreach sign,: ; & | ' " ` * ? < > \ %,$(findstring $(sign),$1))))
ifneq ($(filter install uninstall,$(MAKECMDGOALS)),)
$(foreach name,$(INSTALL_FOLDERS),$(if $(call is_unusable,$($(name))),\
    $(error $(name) must be an absolute path with no space or shell character, not '$($(name))')))
endif

install: installable
	@$(INSTALL_FILES) install $(INSTALLED)

uninstall:
	@$(INSTALL_FILES) uninstall $(INSTALLED)

build-packages:
	@scripts/need-packages $(BUILD_PACKAGES)

deb: build-packages
	@scripts/need-packages build-essential debhelper
	scripts/build-debs $(BUILD)

.PHONY: installable install uninstall build-packages deb
