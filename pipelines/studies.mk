# A study is a run for each task and setting, gathered into a table and a figure. Each has
#   on.NAME        its tasks, unless ON names some
#   settings.NAME  the values of the one thing that it varies
#   vary.NAME      the variables of a run, from $(setting)
#   methods.NAME   its methods, unless METHODS names some
CLASSIFICATION := sst2 mrpc mnli qnli rte cb trec agnews
EXTRACTIVE := squad quoref
QUESTION_ANSWERING := commonsenseqa quartz $(EXTRACTIVE)

# Where the paper averages over all twelve tasks, a study takes these.
QUICK := sst2 trec agnews

on.destruction = $(QUICK)
settings.destruction = origin shuffle-non-entity shuffle-entity remove-entity shuffle-label remove-label no-demonstration
vary.destruction = $(if $(filter no-demonstration,$(setting)),K=0,ABLATE=$(filter-out origin,$(setting)))
methods.destruction = icl

on.frequency = agnews trec
settings.frequency = 1 2 3 4 5
vary.frequency = K=4 WORD_BAND=$(setting)
methods.frequency = icl cbu kpc

on.shots = $(QUICK)
settings.shots = 0 1 4 8 16
vary.shots = K=$(setting)
methods.shots = icl ker

on.relevance = sst2 trec
settings.relevance = 1 2 3 4 5
vary.relevance = K=4 BAND=$(setting)
methods.relevance = ker

on.alpha = $(QUICK)
settings.alpha = 0.1 0.3 0.5 0.7 0.9
vary.alpha = ALPHA=$(setting)
methods.alpha = ker

on.gamma = $(QUICK)
settings.gamma = 0.001 0.01 0.05 0.1 0.5 1
vary.gamma = GAMMA=$(setting)
methods.gamma = ker

on.order = sst2 mrpc mnli
settings.order = random ascending descending
vary.order = ORDER=$(setting)
methods.order = ker

on.templates = $(QUICK)
settings.templates = $(filter-out recommended,$(shell sed -nE 's/^\s*\[template ([[:alnum:]_-]+)].*/\1/Ip' $(call quote,$(call find,TASKS)/$(task).ini)))
vary.templates = TEMPLATE=$(setting)
methods.templates = icl ker+kpc

# Table 4: a model for each method.
on.objectives = $(QUICK) commonsenseqa squad
methods.objectives = icl lm kpt kpt-no-mep kpt-no-edg kpt-no-kqa

# KPT++'s Tables 3 to 5.
PROMPT_TUNED := agnews dbpedia yahoo amazon imdb
models_or = $(or $(MODELS),$(if $(filter command,$(origin MODEL)),$(MODEL)),$1)

on.kptpp-shots = $(PROMPT_TUNED)
settings.kptpp-shots = $(SHOTS)
vary.kptpp-shots = K=$(setting)
methods.kptpp-shots = finetune prompt auto soft kpt-verbalizer kptpp

on.kptpp-ablation = $(PROMPT_TUNED)
settings.kptpp-ablation = $(call models_or,FacebookAI/roberta-base FacebookAI/roberta-large)
vary.kptpp-ablation = K=10 MODEL=$(setting)
methods.kptpp-ablation = kptpp kptpp-no-pgr kptpp-no-pdr kptpp-no-both

on.kptpp-models = $(PROMPT_TUNED)
settings.kptpp-models = $(call models_or,google-bert/bert-base-uncased google-bert/bert-large-uncased FacebookAI/roberta-base FacebookAI/roberta-large)
vary.kptpp-models = $(vary.kptpp-ablation)
methods.kptpp-models = kptpp

# KICT's tables vary nothing. ON picks among their tasks.
TABLES := table1 table2 table3
on.table1 = $(CLASSIFICATION)
on.table2 = $(QUESTION_ANSWERING)
on.table3 = sst2 mrpc mnli rte agnews trec $(QUESTION_ANSWERING)
methods.table1 = icl cbu $(if $(with_trained),metaicl selfsup kict kpt) ker kpc
methods.table2 = $(methods.table1)
methods.table3 = icl $(if $(with_trained),kpt+ker kpt+kpc ker+kpc kict,ker+kpc)
with_trained = $(if $(filter yes no,$(TRAINED)),$(filter yes,$(TRAINED)),$(error TRAINED takes yes or no))

tasks_of = $(if $(ON),$(if $(filter $(TABLES),$1),$(filter $(ON),$(on.$1)),$(ON)),$(on.$1))

$(if $(filter kict-tables,$(MAKECMDGOALS)),$(foreach task,$(filter-out $(on.table1) $(on.table2),$(ON)),\
	$(error The paper's tables have no task '$(task)')))

.PHONY: kict-tables
kict-tables: $(foreach table,$(TABLES),$(if $(call tasks_of,$(table)),study-$(table)))

# A masked model writes no answers, so its tables go without those tasks. Only its prompts have a column "after".
is_masked = $(filter after,$(shell $(with_model) && prompt-build --task sst2 --model "$$MODEL_FOLDER" --fill x))
left_out = $(and $(filter $(TABLES),$*),$(filter $(EXTRACTIVE),$(call tasks_of,$*)),$(is_masked),$(EXTRACTIVE))

varies_model = $(filter MODEL=%,$(vary.$*))
run_cell = $(if $(varies_model),$(foreach MODEL,$(setting),$(with_model)) &&) \
	$(call in_runs,$(if $(filter kptpp-%,$*),kptpp.mk,experiment.mk)) $(call on_task,$(task)) K=8 $(vary.$*) SETTING=$(setting) \
	$(if $(filter command,$(origin METHODS)),,METHODS='$(methods.$*)') listed

# $(call run_study,TASKS)
run_study = $(if $1,$(if $(varies_model),$(with_tools),$(with_model)) && export KICT_LIST=$$(mktemp) && trap 'rm -f "$$KICT_LIST"' EXIT && \
	$(foreach task,$1,$(foreach setting,$(or $(settings.$*),default),$(run_cell) &&)) \
	cd $(call quote,$(RUNS_FOLDER)) && study.sh $* "$$KICT_LIST")
run_without = $(if $1,$(warning A masked model cannot answer $1, so $* goes without))\
	$(call run_study,$(filter-out $1,$(call tasks_of,$*)))

study-%: tools
	$(if $(on.$*),,$(error There is no study '$*'. They are: $(sort $(patsubst on.%,%,$(filter on.%,$(.VARIABLES))))))
	$(if $(and $(value TRAIN)$(value TEST),$(word 2,$(or $(ON),$(on.$*)))),\
		$(error TRAIN and TEST are one task's files. Name it with ON=TASK, or list each task's in FILES))
	$(if $(METRIC),,$(error A study shows one metric, so METRIC cannot be empty))
	+@$(call run_without,$(left_out))
