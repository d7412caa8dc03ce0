# Installation, and the Debian package.
PREFIX ?= /usr/local
DESTDIR ?=
NFPM ?= $(GO) run github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.46.3
VERSION := $(shell sed -n 's/^const version = "\(.*\)"/\1/p' cmd/clinic/main.go)

.PHONY: install uninstall deb

# The command finds the rest from where it really is, so bin holds only a link to it.
root = $(DESTDIR)$(PREFIX)
home = $(root)/lib/clinic

# What the manual links to.
LINKED := $(wildcard examples/*/* editors/neovim/* editors/visualstudio/*) scripts/conformance/known.txt

# As root it installs what a user has built, since root may have no Go.
install: $(if $(and $(SUDO_USER),$(wildcard $(OUT)bin/clinic)),,packages all)
	install -d "$(root)/bin" "$(home)/bin" "$(home)/lib" "$(home)/oclgrind" "$(root)/share/man/man1" "$(root)/share/doc/clinic/docs" \
		"$(root)/share/bash-completion/completions" "$(root)/share/zsh/vendor-completions" "$(root)/share/fish/vendor_completions.d"
	install $(OUT)bin/clinic "$(home)/bin"
	cp --recursive --no-dereference --remove-destination $(OUT)lib/. "$(home)/lib"
	chmod --recursive u=rwX,go=rX "$(home)/lib"
	find "$(home)/lib" -type f -name '*.so*' -exec chmod 644 {} +
	install -m 644 README.md "$(root)/share/doc/clinic"
	install -m 644 docs/* "$(root)/share/doc/clinic/docs"
	for file in $(LINKED); do install -D -m 644 $$file "$(root)/share/doc/clinic/$$file" || exit; done
	ln -sf ../lib/clinic/bin/clinic "$(root)/bin/clinic"
	ln -sf ../bin/clinic "$(home)/oclgrind/oclgrind"
	ln -sf ../bin/clinic "$(home)/oclgrind/oclgrind-kernel"
	umask 022 && $(OUT)bin/clinic man "$(root)/share/man/man1"
	umask 022 && $(OUT)bin/clinic completion bash >"$(root)/share/bash-completion/completions/clinic"
	umask 022 && $(OUT)bin/clinic completion zsh >"$(root)/share/zsh/vendor-completions/_clinic"
	umask 022 && $(OUT)bin/clinic completion fish >"$(root)/share/fish/vendor_completions.d/clinic.fish"

uninstall:
	rm -rf "$(home)" "$(root)/share/doc/clinic"
	rm -f "$(root)/bin/clinic" "$(root)"/share/man/man1/clinic.1 "$(root)"/share/man/man1/clinic-*.1 "$(root)/share/bash-completion/completions/clinic" \
		"$(root)/share/zsh/vendor-completions/_clinic" "$(root)/share/fish/vendor_completions.d/clinic.fish"

deb:
	rm -rf build/deb
	@$(MAKE) install DESTDIR=build/deb PREFIX=/usr
	gzip -9n build/deb/usr/share/man/man1/*.1
	VERSION=$(VERSION) LLVM=$(LLVM) ARCH=$$($(GO) env GOARCH) GLIBC=$$(getconf GNU_LIBC_VERSION | cut -d' ' -f2) \
		$(NFPM) package --config nfpm.yaml --packager deb --target build/
