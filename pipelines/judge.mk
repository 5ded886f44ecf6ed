# PGR's grammar judge: JUDGE_MODEL with a head that is trained on CoLA. It works inside $(RUNS).
judge_model = --model $(call outside,$(shell lm-fetch $(call quote,$(call find,JUDGE_MODEL))),JUDGE_MODEL)
# $(call judge_from,ROWS)
judge_from = $(call resumable,cola/judge,lm-train $(judge_model) --task $(task) --batch 32 --rate 2e-5 $(strip $(call options_in,JUDGE_TRAIN) $1))

# JUDGE; or else the latest that `make grammar-judge` trained; or else a new one.
judge = --judge $(if $(value JUDGE),$(given_judge),$(or $(shell [[ -d grammar-judge ]] && readlink grammar-judge),$(new_judge)))
given_judge = $(call outside,$(shell lm-fetch $(call quote,$(call find,JUDGE))),JUDGE)
new_judge = $(foreach TASK,cola,$(call judge_from,$(listed_rows)))

ifeq ($(MAKECMDGOALS),grammar-judge)
include settings.mk stage.mk data.mk
folder := $(call judge_from,$(train))
verdicts := $(call stage,cola/predictions-judge.tsv,lm-predict --model $(folder) $(test))
figures := $(call stage,cola/figures/judge.tsv,label-eval --task $(task) --metric task --method judge $(verdicts))

.PHONY: grammar-judge
grammar-judge: $(figures)
	@[[ $$(readlink $@) == $(folder) ]] || ln -sfT $(folder) $@
	@awk -f $(call quote,$(KICT_PIPELINES)/show/round.awk) $< | rec-cat --to table
	@echo $(call quote,The judge is in $(CURDIR)/$@)
endif
