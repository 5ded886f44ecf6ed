# The tables' reference row: an encoder with a new head, trained on all the task's training rows, once for each seed.
full_model = --model $(call outside,$(shell lm-fetch $(call quote,$(call find,FULL_MODEL))),FULL_MODEL)
full_rows = $(if $(FULL_ROWS),$(call stage,$(TASK)/train-sample.tsv,rec-sample$(call option,-n,$(FULL_ROWS)) --order input $(train)),$(train))
full_training = lm-train $(call once,full_model) --task $(task) --seed $(seed)$(training_precision) $(strip $(call options_in,FULL_TRAIN) $(full_rows))
fully_tuned = $(call resumable,$(TASK)/full-finetune-seed$(seed),$(full_training))

method.full-finetune = $(call stage,$(TASK)/predictions-full-finetune.tsv,lm-predict --model $(fully_tuned)$(precision) $(test))
