# Tests, linters and benchmarks.
.PHONY: test test-sanitize test-reference bench lint lint-format lint-shell lint-python lint-man format

TESTS ?= tests
RUN_WITH_TOOLS = BUILD='$(abspath $(BUILD))' PATH='$(abspath $(BUILD))/bin':"$$PATH"

test: all $(UNIT_TESTS)
	@$(RUN_WITH_TOOLS) tests/run $(TESTS)

SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
test-sanitize:
	@ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 G_SLICE=always-malloc \
		$(MAKE) --no-print-directory BUILD=$(BUILD)/sanitized CFLAGS='-O1 -g $(SANITIZERS)' test

# The Python packages go into folders of their own, unless PYTHON or RUFF names a program that is there.
PYTHON ?= $(BUILD)/python/bin/python
RUFF ?= $(BUILD)/ruff/bin/ruff

$(BUILD)/python/bin/python: tests/reference/requirements.txt
	python3 -m venv $(BUILD)/python && $@ -m pip install --quiet -r $<

$(BUILD)/ruff/bin/ruff:
	python3 -m venv $(BUILD)/ruff && $(BUILD)/ruff/bin/pip install --quiet 'ruff==0.17.*'

test-reference: all $(UNIT_TESTS) $(filter $(BUILD)/%,$(PYTHON))
	@$(RUN_WITH_TOOLS) PYTHON='$(abspath $(PYTHON))' tests/run tests/reference

BENCHES ?= $(sort $(wildcard tests/bench/*.sh))
bench: all $(filter $(BUILD)/%,$(PYTHON))
	@for bench in $(BENCHES); do $(RUN_WITH_TOOLS) PYTHON='$(abspath $(PYTHON))' $$bench || exit; done

C_FILES := $(wildcard lib/*/*.[ch] lib/*/*/*.[ch] tools/*.c tests/*/*.[ch])
SHELL_FILES := .ci/run tests/run $(wildcard mk/*sh tools/*.sh pipelines/*.sh tests/*.ba* tests/*/*.ba* tests/*/*.sh)
TIDIED := $(patsubst %.c,$(BUILD)/tidied/%,$(filter %.c,$(C_FILES)))

lint: lint-format lint-shell lint-python lint-man $(TIDIED)

format:
	@clang-format -i $(C_FILES)

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-shell:
	@shellcheck --external-sources $(SHELL_FILES)

lint-python: $(filter $(BUILD)/%,$(RUFF))
	@$(RUFF) check --quiet . && $(RUFF) format --check --quiet .

lint-man: $(MANUALS)
	@mandoc -Tlint -Wwarning $(MANUALS)

# The object stands for the file and all that it includes.
$(TIDIED): $(BUILD)/tidied/%: $(BUILD)/objects/%.o .clang-tidy
	@echo 'tidy $*.c'
	@mkdir -p $(@D)
	@clang-tidy --quiet $*.c -- $(LANGUAGE) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@
