# make         build the programs into build/bin
# make deps    install the Debian or Ubuntu packages
# make demo    fetch GPT-2 and run the pipeline on the sample in fixtures/
# make install also: uninstall, dist, deb
# make test    also: test-sanitize, test-reference, lint, bench
VERSION := 0.3.0
BUILD ?= build

.DELETE_ON_ERROR:
.SUFFIXES:
.PHONY: all clean demo
all:

include mk/deps.mk
include mk/build.mk
include mk/check.mk
include mk/install.mk

demo: all
	$(MAKE) -C pipelines agnews-8shot TRAIN='$(CURDIR)/fixtures/news/train.csv' TEST='$(CURDIR)/fixtures/news/test.csv' \
		SEEDS='12 24 42' QUESTIONS=200 CONVE='--width 64 --epochs 3'
	@echo 'These figures come from the small, model-written sample in fixtures/news, not from AG News.'

clean:
	rm -rf $(BUILD)
