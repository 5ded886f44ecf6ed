# Gathers the methods' scores into a run's folder and a table. The file that includes it defines
#   target       the run's name, after the task's
#   method.NAME  that method's predictions for $(seed)
#   recorded     the variables that settings.tsv lists
# and perhaps
#   unfit        methods to leave out
#   more_files   further stages for the run's folder, each as NAME=STAGE
#   hidden       a column that the printed table goes without
#   epilogue     a command that prints more
method.majority = $(call stage,$(TASK)/predictions-majority.tsv,label-majority$(if $(filter options,$(kind)), --options) --examples $(train) $(test))

known := $(sort $(patsubst method.%,%,$(filter method.%,$(.VARIABLES))))
$(foreach method,$(filter-out $(known),$(METHODS)),$(error There is no method '$(method)'. METHODS takes some of: $(known)))

methods := majority $(filter-out majority $(unfit),$(METHODS))
predictions = $(sort $(foreach seed,$(SEEDS),$(method.$(method))))
figures := $(strip $(foreach method,$(methods),\
	$(call stage,$(TASK)/figures/$(method).tsv,label-eval --task $(task) $(strip $(call option,--metric,$(METRIC)) --method) $(method) $(predictions))))
copies := $(more_files)

define newline


endef
tab := $(shell printf '\t')
lines = $(subst $() $(newline),$(newline),$1)
settings := name$(tab)value$(call lines,$(foreach name,$(recorded),$(newline)$(name)$(tab)$(subst \,\\,$(call typed,$(name)))))
commands := set -e -o pipefail$(call lines,$(foreach path,$(STAGES),$(newline)$(command.$(path))))
run := $(TASK)/$(target)-run-$(call hash,$(figures) $(subst $(newline), ,$(settings)))

$(run):
	@mkdir -p $@
$(run)/settings.tsv: | $(run)
	@printf '%s\n' "$$settings" >$@
$(run)/commands.sh: | $(run)
	@$(if $(findstring n,$(firstword -$(MAKEFLAGS))),,$(file >$@,$(commands)))
$(run)/results.tsv: $(figures) | $(run)
	rec-cat $(figures) -o $@
$(run)/settings.tsv: export settings := $(settings)
$(foreach copy,$(copies),$(eval $(run)/$(subst =,: ,$(copy)) | $(run) ; rec-cat $$< -o $$@))
kept := $(addprefix $(run)/,results.tsv settings.tsv commands.sh $(foreach copy,$(copies),$(firstword $(subst =, ,$(copy)))))

# A study lists its runs.
.PHONY: listed
listed: $(kept)
	@$(link_models)
	@printf '%s\t%s\t%s\t%s\n' $(TASK) '$(SETTING)' $(run) '$(if $(WORD_BAND),$(word_counts))' >>"$$KICT_LIST"

.PHONY: table
table: $(kept)
	@$(link_models)
	@[[ $$(readlink $(TASK)-$(target)) == $(run) ]] || ln -sfT $(run) $(TASK)-$(target)
	@awk -f $(call quote,$(KICT_PIPELINES)/show/round.awk) $< | rec-cat --to table$(call option,--drop,$(hidden))
	@$(epilogue)
	@$(if $(filter $(READ_TEST_TEXTS),$(methods)),echo '* reads the test texts (never their labels)')
	@awk 'FILENAME == ARGV[1] { rows[tolower($$0)]++; next } FNR > 1 { both += rows[tolower($$0)]; delete rows[tolower($$0)] } \
		END { if (both) print "The text of " both " test rows is also among the training rows." }' \
		<(rec-cat --columns text $(test) 2>/dev/null) <(rec-cat --columns text $(train) 2>/dev/null)
	@echo $(call quote,The run is in $(CURDIR)/$(TASK)-$(target))
