# make install, make uninstall   under PREFIX, and inside DESTDIR if it is set
# make deb                       build/voxleak_VERSION_ARCHITECTURE.deb
# make static                    build/static/voxleak, a program that needs no other file
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
# Libraries built or unpacked for `make static` and `make test-cpus`, kept between checkouts.
THIRD_PARTY ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/voxleak-build

# Quoted, so that a folder's name may hold spaces.
installed_program = '$(DESTDIR)$(BINDIR)/voxleak'
installed_header = '$(DESTDIR)$(INCLUDEDIR)/voxleak.h'
installed_library = '$(DESTDIR)$(LIBDIR)/$(1)'
installed_manual = '$(DESTDIR)$(DATADIR)/man/man1/voxleak.1'
installed_completion = '$(DESTDIR)$(DATADIR)/bash-completion/completions/voxleak'
installed_job = '$(DESTDIR)$(DATADIR)/voxleak/voxleak.sbatch'

$(BUILD)/voxleak.1: tools/install/manual tools/install/voxleak.1.in $(BUILD)/voxleak
	$^ >$@

.PHONY: install uninstall deb static
install: all $(BUILD)/voxleak.1
	install -D $(BUILD)/voxleak $(installed_program)
	install -Dm644 include/voxleak.h $(installed_header)
	install -Dm644 $(BUILD)/libvoxleak.a $(call installed_library,libvoxleak.a)
	install -Dm644 $(BUILD)/libvoxleak.so $(call installed_library,libvoxleak.so.$(VERSION))
	ln -sf libvoxleak.so.$(VERSION) $(call installed_library,$(SONAME))
	ln -sf $(SONAME) $(call installed_library,libvoxleak.so)
	sed -e 's|@VERSION@|$(VERSION)|; s|@PACKAGES@|$(API_PACKAGES)|' \
		-e 's|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|' tools/install/voxleak.pc.in | \
		install -Dm644 /dev/stdin $(call installed_library,pkgconfig/voxleak.pc)
	install -Dm644 $(BUILD)/voxleak.1 $(installed_manual)
	install -Dm644 tools/install/completion.bash $(installed_completion)
	install -Dm644 tools/slurm/voxleak.sbatch $(installed_job)
	$(if $(DESTDIR),,[ "$$(id -u)" != 0 ] || ldconfig)

uninstall:
	$(RM) $(installed_program) $(installed_header) $(installed_manual) $(installed_completion) \
		$(installed_job) $(foreach file,libvoxleak.a libvoxleak.so $(SONAME) \
			libvoxleak.so.$(VERSION) pkgconfig/voxleak.pc,$(call installed_library,$(file)))

deb:
	@tools/setup deb
	@$(RM) -r $(BUILD)/deb
	@$(MAKE) -s $(ALL_CORES) install DESTDIR=$(BUILD)/deb/debian/voxleak PREFIX=/usr \
		LIBDIR=/usr/lib/$$(dpkg-architecture -qDEB_HOST_MULTIARCH)
	@tools/install/deb $(BUILD)/deb $(VERSION) $(BUILD)

static:
	@tools/setup static
	@tools/install/static-libraries '$(THIRD_PARTY)/static'
	@PKG_CONFIG_PATH='$(THIRD_PARTY)/static/lib/pkgconfig' $(MAKE) -s $(ALL_CORES) \
		$(BUILD)/static/voxleak

$(BUILD)/static/voxleak: $(call objects_of,tools) $(BUILD)/internal.a
	@mkdir -p $(@D)
	$(LINK) -static-pie -s $^ $(shell $(PKG_CONFIG) --static --libs $(PACKAGES)) -lcsv -lm -o $@
