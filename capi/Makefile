# Builds and installs the C libraries on Linux and macOS. See docs/reference/c-api.md.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
CARGO ?= cargo
PROFILE ?= release
CARGO_TARGET_DIR ?= ../target

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' ../Cargo.toml)
BUILT := $(CARGO_TARGET_DIR)/$(if $(filter dev,$(PROFILE)),debug,$(PROFILE))
SYSTEM := $(shell uname -s)

# `versioned` takes a library's name and its ABI number; the other two take what it gives.
ifeq ($(SYSTEM),Darwin)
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
PYROWAVE := $(call versioned,libpyrowave-shared,1)

# Takes a package, and the versioned name of its shared library.
build = $(CARGO) rustc --locked --package $(1) --lib --profile $(PROFILE) \
	--target-dir "$(CARGO_TARGET_DIR)" -- -C "link-arg=$(call name_at_link,$(2))"

# Takes a library's name without "lib", its versioned name, and its pkg-config template.
# It does not build, so that it can run as a user who has no Rust.
define install_shared
	@test -e "$(BUILT)/$(2)" || { echo 'run make before make $@' >&2; exit 1; }
	install -d "$(DESTDIR)$(LIBDIR)/pkgconfig"
	install -m 755 "$(BUILT)/$(2)" "$(DESTDIR)$(LIBDIR)/$(2)"
	$(call name_at_install,$(2))
	ln -sf $(2) "$(DESTDIR)$(LIBDIR)/lib$(1).$(SUFFIX)"
	sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@VERSION@|$(VERSION)|' \
		$(3) > "$(DESTDIR)$(LIBDIR)/pkgconfig/$(1).pc"
endef

.PHONY: all bitmirror pyrowave install install-pyrowave header

all: bitmirror pyrowave

bitmirror:
	$(call build,bitmirror-capi,$(BITMIRROR))
	ln -sf libbitmirror.$(SUFFIX) "$(BUILT)/$(BITMIRROR)"

pyrowave:
	$(call build,bitmirror-pyrowave,$(PYROWAVE))
	ln -sf libpyrowave_shared.$(SUFFIX) "$(BUILT)/$(PYROWAVE)"
	ln -sf $(PYROWAVE) "$(BUILT)/libpyrowave-shared.$(SUFFIX)"

install:
	$(call install_shared,bitmirror,$(BITMIRROR),bitmirror.pc.in)
	install -m 644 "$(BUILT)/libbitmirror.a" "$(DESTDIR)$(LIBDIR)"
	install -d "$(DESTDIR)$(PREFIX)/include"
	install -m 644 include/bitmirror.h "$(DESTDIR)$(PREFIX)/include"

# It has a target of its own because it takes the place of PyroWave's own library.
install-pyrowave:
	$(call install_shared,pyrowave-shared,$(PYROWAVE),pyrowave/pyrowave-shared.pc.in)
	install -d "$(DESTDIR)$(PREFIX)/include/pyrowave"
	install -m 644 pyrowave/include/pyrowave.h "$(DESTDIR)$(PREFIX)/include/pyrowave"

header:
	BITMIRROR_WRITE_HEADER=1 $(CARGO) test --package bitmirror-capi --test header
