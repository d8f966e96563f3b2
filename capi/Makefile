# Builds and installs the C library on Linux and macOS. See docs/c-api.md.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
CARGO ?= cargo
PROFILE ?= release
CARGO_TARGET_DIR ?= ../target

ABI := 0
VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' ../Cargo.toml)
BUILT := $(CARGO_TARGET_DIR)/$(if $(filter dev,$(PROFILE)),debug,$(PROFILE))

ifeq ($(shell uname -s),Darwin)
SHARED := libbitmirror.dylib
VERSIONED := libbitmirror.$(ABI).dylib
NAMING := -Wl,-install_name,$(LIBDIR)/$(VERSIONED)
else
SHARED := libbitmirror.so
VERSIONED := $(SHARED).$(ABI)
NAMING := -Wl,-soname,$(VERSIONED)
endif

.PHONY: all install header

all:
	$(CARGO) rustc --locked --package bitmirror-capi --lib --profile $(PROFILE) \
		--target-dir "$(CARGO_TARGET_DIR)" -- -C "link-arg=$(NAMING)"
	ln -sf $(SHARED) "$(BUILT)/$(VERSIONED)"

# It does not build, so that it can run as a user who has no Rust.
install:
	@test -e "$(BUILT)/$(VERSIONED)" || { echo 'run make before make install' >&2; exit 1; }
	install -d "$(DESTDIR)$(PREFIX)/include" "$(DESTDIR)$(LIBDIR)/pkgconfig"
	install -m 644 include/bitmirror.h "$(DESTDIR)$(PREFIX)/include"
	install -m 644 "$(BUILT)/libbitmirror.a" "$(DESTDIR)$(LIBDIR)"
	install -m 755 "$(BUILT)/$(SHARED)" "$(DESTDIR)$(LIBDIR)/$(VERSIONED)"
	ln -sf $(VERSIONED) "$(DESTDIR)$(LIBDIR)/$(SHARED)"
	sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@LIBDIR@|$(LIBDIR)|' -e 's|@VERSION@|$(VERSION)|' \
		bitmirror.pc.in > "$(DESTDIR)$(LIBDIR)/pkgconfig/bitmirror.pc"

header:
	BITMIRROR_WRITE_HEADER=1 $(CARGO) test --package bitmirror-capi --test header
