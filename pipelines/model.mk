# One corpus, and the model that is trained on it. It works inside $(RUNS).
include settings.mk stage.mk task.mk knowledge.mk training.mk

$(if $(filter $(corpus),$(CORPORA)),,$(error There is no corpus '$(corpus)'. They are: $(CORPORA)))

.PHONY: corpus model
ifeq ($(MAKECMDGOALS),corpus)
files := $(call sequences,train) $(held_out)
corpus: $(files)
	@echo $(call quote,The sequences are in $(CURDIR); lm-show reads them out:)
	@printf '  %s\n' $(files)
else
model: $(addprefix $(call once,model.$(corpus))/,$(MODEL_FILES))
	@$(link_models)
	@gnuplot -c $(call quote,$(KICT_PIPELINES)/show/losses.gp) $(corpus)-model/losses.tsv $(corpus) >$(corpus)-losses.svg
	@echo $(call quote,The model is in $(CURDIR)/$(corpus)-model; $(corpus)-losses.svg beside it shows its losses.)
endif
