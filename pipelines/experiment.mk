# One run of TASK with K examples: the methods' scores, gathered into a table. It works inside $(RUNS).
.DEFAULT_GOAL := table
include settings.mk stage.mk

$(if $(call is_number,$(K)),,$(error Name a target such as agnews-8shot))
$(if $(and $(SEEDS),$(call is_number,$(subst $() ,,$(SEEDS))),$(filter $(words $(SEEDS)),$(words $(sort $(SEEDS))))),,\
	$(error SEEDS takes distinct whole numbers with spaces between them))

include data.mk knowledge.mk training.mk variations.mk methods.mk finetune.mk

known := $(sort $(patsubst method.%,%,$(filter method.%,$(.VARIABLES))))
$(foreach method,$(filter-out $(known),$(METHODS)),$(error There is no method '$(method)'. METHODS takes some of: $(known)))

methods := majority $(filter-out majority,$(METHODS))
predictions = $(sort $(foreach seed,$(SEEDS),$(method.$(method))))
figures := $(strip $(foreach method,$(methods),\
	$(call stage,$(TASK)/figures/$(method).tsv,label-eval --task $(task) $(strip $(call option,--metric,$(METRIC)) --method) $(method) $(predictions))))

define newline


endef
tab := $(shell printf '\t')
lines = $(subst $() $(newline),$(newline),$1)
settings := name$(tab)value$(call lines,$(foreach name,$(RECORDED) $(if $(trainings),$(OF_TRAINING)) $(if $(filter full-finetune,$(methods)),$(OF_FULL)),$(newline)$(name)$(tab)$(subst \,\\,$(call typed,$(name)))))
commands := set -e -o pipefail$(call lines,$(foreach path,$(STAGES),$(newline)$(command.$(path))))
run := $(TASK)/$(K)shot-run-$(call hash,$(figures) $(subst $(newline), ,$(settings)))

$(run):
	@mkdir -p $@
$(run)/settings.tsv: | $(run)
	@printf '%s\n' "$$settings" >$@
$(run)/commands.sh: | $(run)
	@$(if $(findstring n,$(firstword -$(MAKEFLAGS))),,$(file >$@,$(commands)))
$(run)/results.tsv: $(figures) | $(run)
	rec-cat $(figures) -o $@
$(run)/settings.tsv: export settings := $(settings)

# A study lists its runs.
.PHONY: listed
listed: $(addprefix $(run)/,results.tsv settings.tsv commands.sh)
	@$(link_models)
	@printf '%s\t%s\t%s\t%s\n' $(TASK) '$(SETTING)' $(run) '$(if $(WORD_BAND),$(word_counts))' >>"$$KICT_LIST"

.PHONY: table
table: $(addprefix $(run)/,results.tsv settings.tsv commands.sh)
	@$(link_models)
	@[[ $$(readlink $(TASK)-$(K)shot) == $(run) ]] || ln -sfT $(run) $(TASK)-$(K)shot
	@awk -f $(call quote,$(KICT_PIPELINES)/show/round.awk) $< | rec-cat --to table
	@$(if $(filter $(READ_TEST_TEXTS),$(methods)),echo '* reads the test texts (never their labels)')
	@awk 'FILENAME == ARGV[1] { rows[tolower($$0)]++; next } FNR > 1 { both += rows[tolower($$0)]; delete rows[tolower($$0)] } \
		END { if (both) print "The text of " both " test rows is also among the training rows." }' \
		<(rec-cat --columns text $(test) 2>/dev/null) <(rec-cat --columns text $(train) 2>/dev/null)
	@echo $(call quote,The run is in $(CURDIR)/$(TASK)-$(K)shot)
