# KPT++'s rows, as prompts for a masked model. They depend on $(seed), and on the template $(cloze).
template_file := $(if $(value TEMPLATE_FILE),$(call outside,$(call find,TEMPLATE_FILE),TEMPLATE_FILE),$(call beside_task,cloze.txt))
with_templates := $(if $(template_file),$(call stage,$(TASK)/templates.ini,template-import --task $(task) $(template_file)),$(task))

has_template := $(filter command,$(origin TEMPLATE))
$(if $(and $(has_template),$(TEMPLATES)),$(error Give TEMPLATE or TEMPLATES, and not both))
$(if $(shell [[ $(call quote,$(TEMPLATES)) =~ ^[[:alnum:]_\ -]*$$ ]] || echo no),$(error TEMPLATES takes numbers or names with spaces between them))
first_four = $(shell seq $$(grep -c '{' $(template_file)) | head -n 4)
clozes := $(if $(has_template),given,$(sort $(or $(TEMPLATES),$(if $(template_file),$(first_four)),default)))
template = --task $(with_templates)$(call option,--template,$(if $(has_template),$(call typed,TEMPLATE),$(cloze)))

of_template = $(TASK)/template-$(cloze)
cell = $(of_template)/$(K)shot-seed$(seed)
prompt = prompt-build $(template) $(model)$(call option,--window,$(MAX_TOKENS)) --binary

test_prompts = $(call once_for,all_test_prompts,$(cloze))
all_test_prompts = $(call stage,$(of_template)/test-prompts.bin,$(prompt) $(test))

# K rows of each class to train on, and K others to choose the best epoch on.
shots = $(call once_for,drawn_shots,$(seed))
drawn_shots = $(call pruned,$(TASK)/$(K)shot-seed$(seed)/shots,rec-sample --per-class $(shell echo $$((2 * $(K)))) --seed $(seed) $(train) | \
	rec-sample --per-class $(K) --seed $(seed) --rest @WORK@/valid.tsv -o @WORK@/train.tsv,train.tsv valid.tsv)
shot_prompts = $(call once_for,both_shot_prompts,$(cell))
both_shot_prompts = $(foreach part,valid train,$(call stage,$(cell)/$(part)-prompts.bin,$(prompt) $(shots)/$(part).tsv))

# The support set: unlabelled training texts.
support_rows = $(call once_for,drawn_support,$(seed))
drawn_support = $(call stage,$(TASK)/support-seed$(seed).tsv,rec-sample$(call option,-n,$(SUPPORT)) --seed $(seed) $(train) | rec-cat --drop label)
