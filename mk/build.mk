# The programs, their data and their manuals, laid out under $(BUILD) as under a prefix.
CFLAGS ?= -O3 -g
# The shell asks pkg-config at each use, because `make deps` may install it after make has started.
INCLUDES = -Ilib -I$(BUILD)/derived $$(pkg-config --cflags glib-2.0 libxml-2.0 | sed 's/-I/-isystem /g')
LANGUAGE = -std=gnu11 -fopenmp -D_GNU_SOURCE -DKICT_VERSION='"$(VERSION)"' $(INCLUDES)
# Without these two, gcc leaves loops with a comparison or a square root scalar. Neither changes a result.
VECTORS := -fno-trapping-math -fno-math-errno
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wvla
LIBS := -ldnnl -lglib-2.0 -ljansson -lcsv -larchive -lz -lpcre2-8 -lxxhash -lxml2 -lm

LIBRARY_SOURCES := $(wildcard lib/*/*.c lib/*/*/*.c)
TOOL_SOURCES := $(wildcard tools/*.c)
UNIT_SOURCES := $(wildcard tests/unit/*.c)
SCHEMAS := $(sort $(wildcard schemas/*.schema))

OBJECTS := $(patsubst %.c,$(BUILD)/objects/%.o,$(LIBRARY_SOURCES) $(TOOL_SOURCES) $(UNIT_SOURCES))
PROGRAMS := $(TOOL_SOURCES:tools/%.c=$(BUILD)/bin/%)
SCRIPTS := $(patsubst tools/%.sh,$(BUILD)/bin/%,$(wildcard tools/*.sh))
UNIT_TESTS := $(UNIT_SOURCES:tests/unit/%.c=$(BUILD)/unit/%)
MANUALS := $(foreach page,$(patsubst %.in,%,$(notdir $(wildcard man/*))),\
	$(BUILD)/share/man/man$(subst .,,$(suffix $(page)))/$(page))

all: $(PROGRAMS) $(SCRIPTS) $(MANUALS) $(BUILD)/share/kict/tasks $(BUILD)/share/kict/pipelines

$(OBJECTS): $(BUILD)/objects/%.o: %.c Makefile mk/build.mk | $(BUILD)/packages-found $(BUILD)/derived/schemas.inc
	@mkdir -p $(@D)
	@echo 'compile $<'
	@$(CC) $(CPPFLAGS) $(LANGUAGE) $(VECTORS) $(WARNINGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/libkict.a: $(LIBRARY_SOURCES:%.c=$(BUILD)/objects/%.o)
	@rm -f $@
	@$(AR) qcs $@ $^

define link
	@mkdir -p $(@D)
	@echo 'link $@'
	@$(CC) -fopenmp $(CFLAGS) $(LDFLAGS) $^ -Wl,--as-needed $(LIBS) -o $@
endef

$(PROGRAMS): $(BUILD)/bin/%: $(BUILD)/objects/tools/%.o $(BUILD)/libkict.a
	$(link)

$(UNIT_TESTS): $(BUILD)/unit/%: $(BUILD)/objects/tests/unit/%.o $(BUILD)/libkict.a
	$(link)

$(SCRIPTS): $(BUILD)/bin/%: tools/%.sh Makefile
	@mkdir -p $(@D)
	@sed 's/@VERSION@/$(VERSION)/' $< >$@.new && chmod +x $@.new && mv $@.new $@

$(BUILD)/share/kict/tasks:
	@mkdir -p $(@D)
	@ln -sfnr pipelines/tasks $@

$(BUILD)/share/kict/pipelines:
	@mkdir -p $(@D)
	@ln -sfnr pipelines $@

$(BUILD)/derived/schemas.inc: schemas/derive.awk $(SCHEMAS)
	@mkdir -p $(@D)
	@awk -v to=c -f $^ >$@

$(BUILD)/share/man/man5/kict-streams.5: man/kict-streams.5.in schemas/derive.awk $(SCHEMAS)
	@mkdir -p $(@D)
	@awk -v to=man -f schemas/derive.awk $(SCHEMAS) | sed -e '/^@SCHEMAS@$$/{r /dev/stdin' -e 'd}' $< >$@

.SECONDEXPANSION:
$(BUILD)/share/man/%: man/$$(notdir $$*)
	@mkdir -p $(@D)
	@cp $< $@

-include $(OBJECTS:.o=.d)
