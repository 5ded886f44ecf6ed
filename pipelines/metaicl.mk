# MetaICL trains on other tasks. A task's relatives are those that share a group with it.
group.one-text = sst2 trec agnews
group.two-texts = mrpc mnli qnli rte cb
group.multiple-choice = commonsenseqa quartz
group.extractive = squad quoref
group.made-from-squad = squad qnli

groups := $(filter group.%,$(.VARIABLES))
grouped := $(sort $(foreach group,$(groups),$($(group))))
relatives = $(TASK) $(foreach group,$(groups),$(if $(filter $(TASK),$($(group))),$($(group))))

at_hand = $(if $(filter $(TASK),$(grouped)),$(if $(value FILES),$(foreach name,$(grouped),$(if $(call listed_train,$(name)),$(name))),$(grouped)),\
	$(error The relatives of the task $(TASK) are not known. Name the tasks that MetaICL may train on in META_TASKS))
meta_tasks = $(if $(TASK),,$(error MetaICL leaves out the task that it is for. Name that with ON=TASK))$(or \
	$(filter-out $(relatives),$(sort $(or $(META_TASKS),$(at_hand)))),\
	$(error No task is left for MetaICL without $(sort $(relatives)). List others in FILES, or name them in META_TASKS))

# Each task has the same share.
episodes = $(call episodes_of,$(call once,meta_tasks))
episodes_of = $(foreach TASK,$1,$(call stage,$(TASK)/episodes-$(split).bin,rec-cat $(listed_rows) | $(split.$(split)) | \
	metaicl-build --task $(task) $(model) -n $(call divide,$(count),$(words $1)) --binary))
