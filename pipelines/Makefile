# make TARGET [VARIABLE=VALUE...]; kict(7) explains the variables.
#
#   TASK-Kshot      compare the methods on a task, with K examples; for instance agnews-8shot
#   study-NAME      vary one thing: destruction, frequency, shots, relevance, alpha, gamma, order,
#                   templates or objectives
#   kict-tables     KICT's Tables 1 to 3; with TRAINED=yes, also the rows that need training
#   kpt-model       train for STEPS steps on KICT's objectives; likewise lm-, selfsup- and metaicl-model
#   kpt-corpus      only pack the sequences that it trains on; likewise the others
#   TASK-Kshot-kptpp  compare KPT++ and its baselines, tuned on K rows of each class
#   study-kptpp-NAME  KPT++'s Tables 3 to 5: shots, ablation or models
#   grammar-judge   train the judge of KPT++'s grammar refinement on CoLA
#   TASK-projector  export the rows' vectors
#   report          gather what has run into one HTML page

# This file builds the tools and fetches the model. The work is done by another make, inside $(RUNS).
include settings.mk

BUILD ?= build
# Then this folder is PREFIX/share/kict/pipelines, and not the user's to write in.
is_installed := $(if $(wildcard ../mk/build.mk),,yes)
RUNS = $(if $(is_installed),$(KICT_CALLER),$(KICT_PIPELINES))/runs
TOOLS := $(shell cd .. && realpath -m -- $(call quote,$(if $(is_installed),../../bin,$(BUILD)/bin)))
# The path above the checkout may have spaces, which make's targets cannot.
relative_build = $(shell cd .. && realpath -m --relative-to=. -- $(call quote,$(BUILD)))
RUNS_FOLDER := $(shell cd $(call quote,$(KICT_CALLER)) && realpath -m -- $(call quote,$(call typed,RUNS)))

# Targets share their stages, so they run one after another. The stages of each may run side by side.
.NOTPARALLEL:
.PHONY: help tools report grammar-judge
help:
	@sed -n '1,/^$$/s/^# \?//p' Makefile

tools:
	$(if $(is_installed),,@MAKEFLAGS= $(MAKE) --silent --no-print-directory -j"$$(nproc)" -C .. BUILD=$(call quote,$(relative_build)) all)
	+@mkdir -p $(call quote,$(RUNS_FOLDER))

with_tools = export PATH=$(call quote,$(TOOLS):$(CURDIR):$(CURDIR)/show):"$$PATH"
with_model = $(with_tools) && MODEL_FOLDER=$$(lm-fetch $(call quote,$(call find,MODEL))) && export MODEL_FOLDER
in_runs = $(MAKE) --no-print-directory -C $(call quote,$(RUNS_FOLDER)) -I $(call quote,$(CURDIR)) -f $(call quote,$(CURDIR)/$1)

# The task's files from the table FILES, where TRAIN or TEST names none.
listed_file = $(or $(shell $(with_tools) && files-of.sh $(call quote,$(call find,FILES)) $1 $2),\
	$(if $(filter 0,$(.SHELLSTATUS)),,$(error FILES cannot be read)))
on_task = TASK=$1 $(if $(value FILES),$(foreach name,TRAIN TEST,$(if $(value $(name)),,$(call listed_file,$1,$(name)))))

# The task's name may hold hyphens; K follows the last.
shots = $(lastword $(subst -, ,$*))
%shot: tools
	+@$(with_model) && $(call in_runs,experiment.mk) $(call on_task,$(*:%-$(shots)=%)) K=$(shots)

%shot-kptpp study-kptpp-%: MODEL = $(MASKED_MODEL)
%shot-kptpp: tools
	+@$(with_model) && $(call in_runs,kptpp.mk) $(call on_task,$(*:%-$(shots)=%)) K=$(shots)

%-projector: tools
	+@$(with_model) && $(call in_runs,projector.mk) $(call on_task,$*)

# Only MetaICL's corpus depends on the task that it is for.
for_corpus = $(with_model) && $(call in_runs,model.mk) corpus=$* TASK=$(firstword $(ON))
%-model: tools
	+@$(for_corpus) model
%-corpus: tools
	+@$(for_corpus) corpus

grammar-judge: tools
	+@$(with_tools) && $(call in_runs,judge.mk) $(call on_task,cola) $@

report: tools
	@$(with_tools) && cd $(call quote,$(RUNS_FOLDER)) && report.sh

include studies.mk
