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
folder := $(model.$(corpus))
model: $(addprefix $(folder)/,$(MODEL_FILES))
	@[[ $$(readlink $(corpus)-model) == $(folder) ]] || ln -sfT $(folder) $(corpus)-model
	@echo $(call quote,The model is in $(CURDIR)/$(corpus)-model)
endif
