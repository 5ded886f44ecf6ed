# make install [PREFIX=/usr/local] [DESTDIR=], make uninstall, make dist, make deb
.PHONY: install uninstall dist deb
PREFIX ?= /usr/local

root = '$(subst ','\'',$(DESTDIR)$(PREFIX))'
COMMANDS := $(notdir $(PROGRAMS) $(SCRIPTS))
PAGES := $(MANUALS:$(BUILD)/%=%)
COMPLETIONS := share/bash-completion/completions

# The programs find their data beside their own folder, so the tree may be moved.
install: all
	install -d $(addprefix $(root)/,bin $(sort $(dir $(PAGES))) $(COMPLETIONS) share/doc/kict/docs)
	@install $(INSTALL_STRIP) $(PROGRAMS) $(root)/bin && install $(SCRIPTS) $(root)/bin
	@for page in $(PAGES); do install -m 644 $(BUILD)/$$page $(root)/$$page || exit; done
	@for file in pipelines/*.* pipelines/Makefile pipelines/tasks/* pipelines/show/*; do \
		install -D -m $$([ -x "$$file" ] && echo 755 || echo 644) "$$file" $(root)/share/kict/"$$file" || exit; done
	@ln -sfT pipelines/tasks $(root)/share/kict/tasks
	@install -D -m 644 -t $(root)/share/kict/examples fixtures/tickets/*
	@install -m 644 mk/completion.bash $(root)/share/kict
	@for name in $(COMMANDS); do ln -sfT ../../kict/completion.bash $(root)/$(COMPLETIONS)/$$name || exit; done
	@install -m 644 README.md CHANGELOG.md $(root)/share/doc/kict && install -m 644 docs/* $(root)/share/doc/kict/docs

uninstall:
	@cd $(root) && rm -f $(COMMANDS:%=bin/%) $(COMMANDS:%=$(COMPLETIONS)/%) $(PAGES) && rm -rf share/kict share/doc/kict

# The source as it was last committed.
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=kict-$(VERSION)/ -o $(BUILD)/kict-$(VERSION).tar.gz HEAD

deb: all
	@rm -rf $(BUILD)/deb
	@$(MAKE) --silent --no-print-directory install DESTDIR=$(BUILD)/deb/debian/kict PREFIX=/usr INSTALL_STRIP=-s
	@cd $(BUILD)/deb && '$(CURDIR)/mk/deb.sh' $(VERSION)
