# What kict needs from the system. Each library is HEADER:PACKAGE.
LIBRARIES := glib.h:libglib2.0-dev dnnl.h:libdnnl-dev jansson.h:libjansson-dev csv.h:libcsv-dev \
	archive.h:libarchive-dev zlib.h:zlib1g-dev pcre2.h:libpcre2-dev xxhash.h:libxxhash-dev \
	libxml/parser.h:libxml2-dev
PACKAGES := gcc make pkg-config $(foreach library,$(LIBRARIES),$(lastword $(subst :, ,$(library)))) \
	dpkg-dev git wordnet-base curl ca-certificates bats gnuplot-nox python3 time bzip2 lbzip2 xz-utils zstd
LINT_PACKAGES := clang-format clang-tidy libomp-dev shellcheck mandoc python3-venv

# Installs those of the packages $1 that are missing.
define install_packages
	@missing=$$(for package in $1; do \
		dpkg-query -W -f='$${Status}' $$package 2>/dev/null | grep -q 'ok installed' || echo $$package; done); \
	[ -z "$$missing" ] || { \
		[ "$$(id -u)" = 0 ] || sudo=sudo; set -x; \
		$$sudo apt-get update && \
		$$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $$missing; }
endef

.PHONY: deps deps-lint
deps:
	$(call install_packages,$(PACKAGES))

deps-lint: deps
	$(call install_packages,$(LINT_PACKAGES))

# `make -j deps test` must install before it builds.
$(BUILD)/packages-found: mk/deps.mk | $(filter deps deps-lint,$(MAKECMDGOALS))
	@missing=; \
	command -v $(firstword $(CC)) >/dev/null || missing=' gcc'; \
	command -v pkg-config >/dev/null || missing="$$missing pkg-config"; \
	flags=$$(for module in glib-2.0 libxml-2.0; do pkg-config --cflags $$module 2>/dev/null; done); \
	for library in $(LIBRARIES); do \
		echo "#include <$${library%:*}>" | \
			$(CC) $(CPPFLAGS) $$flags -DPCRE2_CODE_UNIT_WIDTH=8 -E - >/dev/null 2>&1 || \
			missing="$$missing $${library#*:}"; \
	done; \
	[ -z "$$missing" ] || { echo "Missing packages:$$missing. Install them, or run: make deps" >&2; exit 1; }
	@mkdir -p $(@D) && touch $@
