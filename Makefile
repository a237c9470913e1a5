# make          build roomd and roomctl into build/; installs nothing
# make demo     train on the simulated flat and watch the daemon label another drive
# make test     unit and system tests
# make bench    timings beside a VLFeat and OpenBLAS baseline
# make lint     clang-format, clang-tidy, flake8, mypy and shellcheck
# make install, make uninstall, make deb
#
# Folders with targets of their own keep them in a rules.mk, included at the end.

VERSION := 0.2.0
BUILD ?= build
PREFIX ?= /usr/local
PYTHON ?= /usr/bin/python3
CFLAGS ?= -O3 -g
.DEFAULT_GOAL := all

BUILD_PACKAGES := gcc libc6-dev pkg-config libsvm-dev libopenblas-dev liblapacke-dev libzmq3-dev \
    libjansson-dev libyuv-dev libjpeg-dev libpng-dev libwebp-dev libtiff-dev libexif-dev libstb-dev \
    libarchive-dev libinih-dev libcsv-dev libxxhash-dev libutf8proc-dev libsqlite3-dev libsystemd-dev \
    libv4l-dev libmicrohttpd-dev libgnutls28-dev

PROJECT_CPPFLAGS := -I. -I$(BUILD) -D_GNU_SOURCE -DROOMD_VERSION='"$(VERSION)"'
# No fused multiply-add unless a kernel asks for it, so that every processor rounds alike.
PROJECT_CFLAGS := -std=c11 -pthread -fPIC -fvisibility=hidden -ffp-contract=off -fno-math-errno \
    -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 $(WERROR)
# A program loads only the libraries that it calls: roomd never starts OpenBLAS's threads.
LIBRARIES := -Wl,--as-needed -lsvm -llapacke -lopenblas -lzmq -ljansson -lyuv -ljpeg -lpng -lwebp \
    -ltiff -lexif -lstb -larchive -linih -lcsv -lxxhash -lutf8proc -lsqlite3 -lsystemd -lv4lconvert -lm
COMPILE = $(CC) $(PROJECT_CPPFLAGS) $(CPPFLAGS) $(PROJECT_CFLAGS) $(CFLAGS)
LINK = $(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(LIBRARIES)

# A vector kernel's file name says which instructions it may use.
KERNEL_FLAGS_avx2 := -mavx2 -mfma
KERNEL_FLAGS_avx512 := $(KERNEL_FLAGS_avx2) -mavx512f -mavx512bw -mavx512vl -mavx512vnni
KERNEL_FLAGS_dotprod := -march=armv8.2-a+dotprod
kernel_flags = $(KERNEL_FLAGS_$(lastword $(subst _, ,$(basename $1))))
MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null)
FOREIGN_KERNELS := $(if $(filter x86_64-%,$(MACHINE)),,%_avx2.c %_avx512.c) \
    $(if $(filter aarch64-%,$(MACHINE)),,%_neon.c %_dotprod.c)

sources = $(filter-out $(FOREIGN_KERNELS),$(wildcard $(1:%=%/*.c) $(1:%=%/*/*.c)))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(call sources,$1))

$(BUILD)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(COMPILE) $(call kernel_flags,$<) -MMD -MP -c -o $@ $<

$(BUILD)/libcore.a: $(call objects,core)
$(BUILD)/libdevices.a: $(call objects,devices)
$(BUILD)/libwire.a: $(call objects,wire)
$(BUILD)/libdaemon.a: $(filter-out %/daemon/main.o,$(call objects,daemon))
$(BUILD)/%.a:
	rm -f $@
	$(AR) qcs $@ $^

ARCHIVES := $(BUILD)/libdaemon.a $(BUILD)/libwire.a $(BUILD)/libdevices.a $(BUILD)/libcore.a

$(BUILD)/roomd: $(BUILD)/obj/daemon/main.o $(ARCHIVES)
	$(LINK)

$(BUILD)/roomctl: $(call objects,cli) $(ARCHIVES)
	$(LINK)

# Each file in cli/commands is one subcommand of roomctl.
COMMANDS := $(sort $(basename $(notdir $(wildcard cli/commands/*.c))))
PROJECT_CPPFLAGS += -DCOMMANDS='$(foreach name,$(COMMANDS),COMMAND($(name)))'
$(BUILD)/obj/cli/main.o: cli/commands

all: $(BUILD)/roomd $(BUILD)/roomctl

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard */rules.mk */*/rules.mk))
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)

.PHONY: all clean
.SECONDARY:
.DELETE_ON_ERROR:
