# Builds and installs the C libraries. See docs/reference/c-api.md and docs/reference/drop-in.md.
# To build the DLLs on another system, give CARGO_BUILD_TARGET=x86_64-pc-windows-gnu.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
CARGO ?= cargo
PROFILE ?= release
CARGO_TARGET_DIR ?= ../target

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' ../Cargo.toml)
BUILT := $(CARGO_TARGET_DIR)/$(CARGO_BUILD_TARGET:%=%/)$(if $(filter dev,$(PROFILE)),debug,$(PROFILE))
SYSTEM := $(or $(CARGO_BUILD_TARGET),$(if $(filter Windows_NT,$(OS)),windows),$(shell uname -s | tr A-Z a-z))
CARGO_COMMON = --locked --lib --profile $(PROFILE) --target-dir "$(CARGO_TARGET_DIR)"

# Each kind of system sets the libraries' file names, and two functions:
#   build           takes a package, Cargo's name for its library, and the library's file name.
#   install_binary  takes that name of Cargo's, the file name, and the name that follows -l.
ifneq ($(findstring windows,$(SYSTEM)),)

SUFFIX :=
BITMIRROR := bitmirror.dll
pyrowave_file = libpyrowave-shared-$(1).dll

# CARGO_FLAGS may select further packages and targets, which then share one build of the library.
define build
	$(CARGO) build $(CARGO_COMMON) --package $(1) $(CARGO_FLAGS)
	$(if $(filter $(2).dll,$(3)),,cp "$(BUILT)/$(2).dll" "$(BUILT)/$(3)")
endef

define install_binary
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 "$(BUILT)/$(2)" "$(DESTDIR)$(PREFIX)/bin"
	install -m 644 "$(BUILT)/lib$(1).dll.a" "$(DESTDIR)$(LIBDIR)/lib$(3).dll.a"
endef

else

# `versioned` takes a library's name and its ABI number; the other two take what it gives.
ifneq ($(findstring darwin,$(SYSTEM)),)
SUFFIX := dylib
versioned = $(1).$(2).dylib
name_at_link = -Wl,-headerpad_max_install_names,-install_name,@rpath/$(1)
# Programs record this path, and PREFIX may be given only now.
name_at_install = install_name_tool -id "$(LIBDIR)/$(1)" "$(DESTDIR)$(LIBDIR)/$(1)"
else
SUFFIX := so
versioned = $(1).so.$(2)
name_at_link = -Wl,-soname,$(1)
name_at_install =
endif

BITMIRROR := $(call versioned,libbitmirror,0)
pyrowave_file = $(call versioned,libpyrowave-shared,$(1))

define build
	$(CARGO) rustc $(CARGO_COMMON) --package $(1) -- -C "link-arg=$(call name_at_link,$(3))"
	ln -sf lib$(2).$(SUFFIX) "$(BUILT)/$(3)"
endef

define install_binary
	install -m 755 "$(BUILT)/$(2)" "$(DESTDIR)$(LIBDIR)/$(2)"
	$(call name_at_install,$(2))
	ln -sf $(2) "$(DESTDIR)$(LIBDIR)/lib$(3).$(SUFFIX)"
endef

endif

# Takes the arguments of install_binary, a pkg-config template, and the version of PyroWave's API.
# It does not build, so that it can run as a user who has no Rust.
define install_shared
	@test -e "$(BUILT)/$(2)" || { echo 'run make before make $@' >&2; exit 1; }
	install -d "$(DESTDIR)$(LIBDIR)/pkgconfig"
	$(call install_binary,$(1),$(2),$(3))
	sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@VERSION@|$(VERSION)|' \
		-e 's|@API@|$(5)|' $(4) > "$(DESTDIR)$(LIBDIR)/pkgconfig/$(3).pc"
endef

# Takes Cargo's name for a drop-in, its major and minor version, and its header.
define install_drop_in
	$(call install_shared,$(1),$(call pyrowave_file,$(2)),pyrowave-shared,pyrowave/pyrowave-shared.pc.in,$(2).$(3).0)
	install -d "$(DESTDIR)$(PREFIX)/include/pyrowave"
	install -m 644 pyrowave/include/pyrowave_common.h "$(DESTDIR)$(PREFIX)/include/pyrowave"
	install -m 644 pyrowave/include/$(4) "$(DESTDIR)$(PREFIX)/include/pyrowave/pyrowave.h"
endef

.PHONY: all bitmirror pyrowave pyrowave0 install install-pyrowave install-pyrowave0 header

all: bitmirror pyrowave pyrowave0

bitmirror:
	$(call build,bitmirror-capi,bitmirror,$(BITMIRROR))

pyrowave:
	$(call build,bitmirror-pyrowave,pyrowave_shared,$(call pyrowave_file,1))
	$(if $(SUFFIX),ln -sf $(call pyrowave_file,1) "$(BUILT)/libpyrowave-shared.$(SUFFIX)")

pyrowave0:
	$(call build,bitmirror-pyrowave0,pyrowave_shared0,$(call pyrowave_file,0))

install:
	$(call install_shared,bitmirror,$(BITMIRROR),bitmirror,bitmirror.pc.in)
	install -m 644 "$(BUILT)/libbitmirror.a" "$(DESTDIR)$(LIBDIR)"
	install -d "$(DESTDIR)$(PREFIX)/include"
	install -m 644 include/bitmirror.h "$(DESTDIR)$(PREFIX)/include"

# The drop-ins have targets of their own because they take the place of PyroWave's own library.
install-pyrowave:
	$(call install_drop_in,pyrowave_shared,1,0,pyrowave.h)

install-pyrowave0:
	$(call install_drop_in,pyrowave_shared0,0,6,pyrowave0.h)

header:
	BITMIRROR_WRITE_HEADER=1 $(CARGO) test --package bitmirror-capi --test header
