# What every run of TASK with K examples starts from. It works inside $(RUNS).
.DEFAULT_GOAL := table
include settings.mk stage.mk

$(if $(call is_number,$(K)),,$(error Name a target such as agnews-8shot))
$(if $(and $(SEEDS),$(call is_number,$(subst $() ,,$(SEEDS))),$(filter $(words $(SEEDS)),$(words $(sort $(SEEDS))))),,\
	$(error SEEDS takes distinct whole numbers with spaces between them))

include data.mk

precision := $(call option,--precision,$(PRECISION))
training_precision := $(if $(filter-out int16,$(PRECISION)),$(precision))
