# One run of KPT++ and its baselines. Each method has a cell for each template and seed.
include run.mk
$(if $(has_classes),,$(error The task $(TASK) has no classes, and so no label words to tune))
MODEL = $(MASKED_MODEL)
METHODS = finetune prompt auto soft kpt-verbalizer kptpp
include judge.mk cloze.mk verbalizers.mk

is_zero_shot := $(filter 0,$(K))
unfit := $(if $(is_zero_shot),finetune auto soft)
$(if $(and $(filter command,$(origin METHODS)),$(filter $(unfit),$(METHODS))),\
	$(warning Without rows to train on, the table goes without $(filter $(unfit),$(METHODS))))
brief = rec-cat --columns id,label,prediction

# Without shots, one pass over the test rows serves every method that has the same list.
with_names = $(call stage,$(TASK)/words-scored.tsv,verbalizer-import --task $(task) $(or $(names_file),--task-words) $(list))
scored_words = $(if $(filter-out prompt,$(method))$(filter-out kptpp-wordnet,$(filter $(KNOWLEDGEABLE),$(METHODS))),--verbalizer $(with_names),$(names))
test_scores = $(call stage,$(of_template)/test-scores.bin,$(infer) $(model) $(scored_words) $(test_prompts))
# $(call untuned,NAME,OPTIONS)
untuned = $(call stage,$1.tsv,label-predict $2 --combine mean --binary $(test_scores) | $(brief))

# $(call tuned,FOLDER/NAME,OPTIONS,VALID AND TRAIN,PREDICTION,MORE FILES). The model goes once it has predicted.
tuned = $(call pruned,$1,lm-train $(model) $2 --epochs 5 --batch $(if $(filter $(TASK),$(SENTIMENT)),5,30) --rate 3e-5 --warmup 0 \
	--keep best --seed $(seed)$(training_precision) $(strip $(TUNE) --valid $3) -o @WORK@/model >/dev/null && \
	$4 | $(brief) -o @WORK@/predictions.tsv,predictions.tsv model/losses.tsv $5)/predictions.tsv
by_head = lm-predict --model @WORK@/model$(precision) --binary
tuned_words = --verbalizer @WORK@/model/verbalizer.tsv
# $(call prompt_tuned,NAME,OPTIONS)
prompt_tuned = $(call tuned,$(cell)/$1,--objective verbalizer $2$(first_token),$(shot_prompts),$(infer) --model @WORK@/model \
	$(tuned_words) $(test_prompts) | label-predict $(tuned_words) --combine mean --binary,model/verbalizer.tsv)

searched = $(call stage,$(cell)/words-auto.tsv,lm-infer $(model) --vocabulary$(precision) --binary $(lastword $(shot_prompts)) | \
	verbalizer-search --task $(task) $(model))

cell.prompt = $(if $(is_zero_shot),$(call untuned,$(of_template)/0shot-prompt,$(names)),$(call prompt_tuned,prompt,$(names)))
cell.auto = $(call prompt_tuned,auto,--task $(task) --verbalizer $(searched))
cell.soft = $(call tuned,$(cell)/soft,--objective soft $(names)$(first_token),$(shot_prompts),$(by_head) $(test_prompts))
cell.finetune = $(call tuned,$(TASK)/$(K)shot-seed$(seed)/finetune,--objective classes \
	--task $(task)$(call option,--max-tokens,$(MAX_TOKENS)),$(shots)/valid.tsv $(shots)/train.tsv,$(by_head) $(test))

# A method is named by its filters alone, so two whose lists are the same share their stages.
refined_words = --task $(task) --verbalizer $(refined)
knowledgeable = $(if $(is_zero_shot),$(call untuned,$(cell)/$(method:%-wordnet=%),$(refined_words) --prior $(support)/prior.tsv \
	--threshold 0),$(call prompt_tuned,$(method:%-wordnet=%),$(refined_words)$(thresholds)))
$(foreach name,$(KNOWLEDGEABLE),$(eval cell.$(name) = $$(knowledgeable)))

predicted = $(call once_for,cell.$(method),$(cloze).$(seed))
$(foreach name,finetune prompt auto soft $(KNOWLEDGEABLE),$(eval method.$(name) = $$(foreach cloze,$$(clozes),$$(predicted))))
in_each_cell = $(foreach cloze,$(clozes),$(foreach seed,$(SEEDS),$($1)))
script = awk -f $(call outside,$(KICT_PIPELINES)/show/$1)

# filters.tsv: the share of the words that each filter dropped.
word_files = part=listed $(list) part=dropped $(patsubst %/words.tsv,%/dropped.tsv,$(filter-out $(list),$(sort $(grammatical) $(refined)))) \
	part=kept $(if $(is_zero_shot),$(refined),$(dir $(predicted))verbalizer.tsv)
shares = $(call stage,$(TASK)/figures/filters-of-$(method).tsv,$(call script,shares.awk) method=$(method) $(call in_each_cell,word_files) | rec-cat)
filtered = $(filter $(KNOWLEDGEABLE),$(methods))
all_shares = filters.tsv=$(call stage,$(TASK)/figures/filters.tsv,rec-cat $(foreach method,$(filtered),$(shares)))

# disagreements.tsv: KPT++'s Tables 6 and 7.
can_compare = $(filter 2,$(words $(sort $(filter $(COMPARE),$(filter-out majority,$(methods))))))
compared = $(if $(and $(filter 2,$(words $(COMPARE))),$(can_compare)),yes,$(if $(and $(COMPARE),$(filter command,$(origin COMPARE))),\
	$(error COMPARE takes two of the METHODS that run)))
side = $(foreach method,$(word $1,$(COMPARE)),$(predicted))
differing = template=$(cloze) seed=$(seed) $(call stage,$(cell)/disagreements.tsv,label-compare --first $(call side,1) --second $(call side,2) $(test))
disagreements = disagreements.tsv=$(call stage,$(TASK)/figures/disagreements.tsv,$(call script,cells.awk) $(call in_each_cell,differing) | rec-cat)

target := $(K)shot-kptpp
recorded := TASK K MODEL METHODS SEEDS LIMIT TRAIN TEST TEMPLATE VERBALIZER PRECISION METRIC $(OF_KPTPP)
more_files = $(if $(filtered),$(all_shares)) $(if $(strip $(compared)),$(disagreements))
hidden := shots_used
wins = $$(grep -c '$(tab)$1$$' $(run)/disagreements.tsv)
epilogue = $(if $(filtered),echo; rec-cat --to table $(run)/filters.tsv;) $(if $(strip $(compared)),\
	echo "Where they differ$(comma) over all runs$(comma) $(word 1,$(COMPARE)) is right $(call wins,first) times and $(word 2,$(COMPARE)) $(call wins,second).")
include results.mk
